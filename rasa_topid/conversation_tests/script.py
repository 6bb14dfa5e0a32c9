"""Reading conversation tests, which are written like Rasa's test stories."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from rasa_topid.errors import TopidError
from rasa_topid.options import suggestion
from rasa_topid.running.files import parse_yaml, read_text, yaml_files, yaml_reader

_KEY = "conversations"
_MOVES = ("user", "click")
# Each step of these adds to a list, as `action` steps do in a story.
REPEATABLE = ("action", "bot", "bot_includes")


@dataclass
class Turn:
    """What the user does, and what must be true once the bot has answered."""

    line: int
    move: str
    """One of "user" and "click"."""
    text: str
    expected: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Conversation:
    name: str
    file: Path
    turns: list[Turn]


def read_conversations(path: Path) -> list[Conversation]:
    """The tests in a file or a folder. Other YAML files, such as test stories, are passed over."""
    return [conversation for file in yaml_files(path) for conversation in _read_file(file)]


def _read_file(file: Path) -> list[Conversation]:
    text = read_text(file)
    if "conv" not in text.lower():  # Another tool's fixture need not even be YAML.
        return []
    data = parse_yaml(text, file)
    if not (isinstance(data, dict) and get_close_matches(_KEY, [str(key) for key in data], cutoff=0.8)):
        return []
    try:
        # The parser's nodes, unlike its data, know their lines, and that "12.50" is not "12.5".
        top = dict(_entries(yaml_reader().compose(text), [_KEY, "version"]))
        return [_conversation(node, file) for node in _members(top[_KEY])]
    except _SlipError as slip:
        raise TopidError(f"{file}, line {slip.line}: {slip}") from None


class _SlipError(Exception):
    def __init__(self, node: Node, problem: str) -> None:
        super().__init__(problem)
        self.line = node.start_mark.line + 1


def _conversation(node: Node, file: Path) -> Conversation:
    parts = dict(_entries(node, ["conversation", "steps"]))
    if len(parts) < 2 or not _members(parts["steps"]):
        raise _SlipError(node, "A test needs 'conversation', its name, and 'steps'.")
    turns: list[Turn] = []
    for step in _members(parts["steps"]):
        for key, value in sorted(_entries(step, [*_MOVES, *_CHECKS]), key=lambda entry: entry[0] in _CHECKS):
            if key in _MOVES:
                turns.append(Turn(step.start_mark.line + 1, key, _text(value)))
            elif not turns:
                raise _SlipError(step, "The first step must be 'user'.")
            else:
                _expect(turns[-1].expected, key, value)
    if not any(turn.expected for turn in turns):
        raise _SlipError(node, "This conversation checks nothing. Add a step such as 'action' or 'bot'.")
    return Conversation(_text(parts["conversation"]), file, turns)


def _expect(expected: dict[str, Any], key: str, node: Node) -> None:
    value = _CHECKS[key](node)
    if key in REPEATABLE:
        expected.setdefault(key, []).append(value)
    elif key == "slot_was_set":
        expected.setdefault(key, {}).update(value)
    elif key in expected and key != "active_loop":
        raise _SlipError(node, f"'{key}' is checked twice after one message. Remove one.")
    else:
        expected[key] = value


def _entries(node: Node, known: list[str] | None = None) -> Iterator[tuple[str, Node]]:
    if not isinstance(node, MappingNode):
        raise _SlipError(node, "Expected 'name: value' here.")
    for key, value in node.value:
        name = _text(key)
        if known and name not in known:
            raise _SlipError(key, f"'{name}' means nothing here. {suggestion(name, known)}")
        yield name, value


def _members(node: Node) -> list[Node]:
    if not isinstance(node, SequenceNode):
        raise _SlipError(node, "Expected a list here. Start each entry with '- '.")
    return list(node.value)


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        raise _SlipError(node, "Expected text here. If it has a colon or brackets, put it in quotes.")
    return str(node.value).strip()


def _texts(node: Node) -> list[str]:
    return [_text(member) for member in (node.value if isinstance(node, SequenceNode) else [node])]


def _value(node: Node) -> Any:
    return yaml_reader().constructor.construct_document(node)


def _text_or_flag(node: Node) -> str | bool | None:
    value = _value(node)
    return value if value is None or isinstance(value, bool) else _text(node)


def _question(node: Node) -> str | bool:
    value = _text_or_flag(node)
    return {"yes": True, "no": False}.get(str(value), value or False)


def _slots(node: Node) -> dict[str, Any]:
    mappings = node.value if isinstance(node, SequenceNode) else [node]
    return {name: _value(value) for mapping in mappings for name, value in _entries(mapping)}


def _open_intents(node: Node) -> list[str]:
    return [" > ".join(word.strip() for word in text.lower().split(">")) for text in _texts(node)]


_CHECKS: dict[str, Callable[[Node], Any]] = {
    "intent": _texts,
    "open_intents": _open_intents,
    "question": _question,
    "options": _texts,
    "buttons": _texts,
    "action": _text,
    "bot": _text,
    "bot_includes": _text,
    "slot_was_set": _slots,
    "active_loop": _text_or_flag,
    "same_as": _text,
}
