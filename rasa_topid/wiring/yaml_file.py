"""Adding to a YAML file as text, so that every other byte stays as it was.

A YAML library would write the whole file again in its own layout. Here the parser only says where things
are, and then proves each edit: the new text must mean exactly the old data plus the change.
"""

import json
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from rasa_topid.errors import TopidError
from rasa_topid.running.files import parse_yaml, read_text, spacing_hint, yaml_reader

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DASH = re.compile(r"(?<=[\r\n]) *-(?: +(?=[^\s#])|(?=\s))")
_PLAIN = re.compile(r"(?!(?:true|false|null)$)[a-z_][\w.:/-]*\w", re.IGNORECASE)


class YamlFile:
    """A file whose top level is a mapping, or that is empty or missing. Edits change `text` and `data`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path) if path.exists() else ""
        self.data: dict[str, Any] = parse_yaml(self.text, path) or {}
        if not isinstance(self.data, dict):
            raise TopidError(f"{path} must hold keys and their values at its top level.")
        line_end = re.search(r"\r\n?|\n", self.text)
        self._newline = line_end.group() if line_end else "\n"
        self._composed: tuple[str, Any] = "", None

    def items(self, key: str) -> list[Any]:
        """The list under a top-level key."""
        items = self.data.get(key) or []
        if not isinstance(items, list):
            raise TopidError(f"'{key}' in {self.path} must be a list. Start each entry with '- '.")
        return items

    def mapping(self, key: str) -> dict[str, Any]:
        """The mapping under a top-level key."""
        mapping = self.data.get(key) or {}
        if not isinstance(mapping, dict):
            raise TopidError(
                f"'{key}' in {self.path} must hold keys and their values.{spacing_hint(self.text)}"
            )
        return mapping

    def put_under(self, parent: str, key: str, value: Any) -> None:
        """Set `key` in the mapping under a top-level key, which may be empty or missing."""
        if self.mapping(parent):
            self.put([parent], key, value)
        else:
            self.put([], parent, {key: value})

    def put(self, steps: Sequence[str | int], key: str, value: Any) -> None:
        """Set `key` in the mapping that `steps` lead to, from the top."""
        expected = deepcopy(self.data)
        _at(expected, steps)[key] = value
        if expected != self.data:
            self._accept(self._ways_to_put(steps, key, value), expected, f"set {key}: {_flow(value)}")

    def insert(self, key: str, new: list[Any], index: int | None = None) -> None:
        """Insert into the list under a top-level key: before `index`, or at the end."""
        if not new:
            return
        old = self.items(key)
        if not old:
            self.put([], key, new)
            return
        index = len(old) if index is None else index
        expected = {**self.data, key: [*old[:index], *new, *old[index:]]}
        self._accept(self._ways_to_insert(key, new, index), expected, f"add {_flow(new)} to '{key}'")

    def comment_out(self, key: str, index: int) -> None:
        """Turn an entry of the list under a top-level key into a comment."""
        old = self.items(key)
        expected = {**self.data, key: [*old[:index], *old[index + 1 :]]}
        self._accept(self._ways_to_comment(key, index), expected, f"remove {_flow(old[index])} from '{key}'")

    def remove(self, steps: Sequence[str | int]) -> None:
        """Delete the key, or the entry of a list, that `steps` lead to. What is left empty becomes null."""
        expected = deepcopy(self.data)
        holder = _at(expected, steps[:-1])
        del holder[steps[-1]]
        if not holder and len(steps) > 1 and not self._node(steps[:-1]).flow_style:
            _at(expected, steps[:-2])[steps[-2]] = None
        self._accept(self._ways_to_remove(steps), expected, f"remove '{steps[-1]}' from '{steps[0]}'")

    def text_lines(self, steps: Sequence[str | int]) -> dict[int, str]:
        """The lines of the `|` block that `steps` lead to, unindented, by their number in the file."""
        node = self._node(steps)
        if not (isinstance(node, ScalarNode) and node.style == "|"):
            return {}
        return dict(enumerate(node.value.splitlines(), node.start_mark.line + 2))

    def put_line(self, steps: Sequence[str | int], number: int, new: Sequence[str]) -> None:
        """Put `new` in the place of one of the `text_lines`, which has no indent of its own."""
        self.end_last_line()
        block, lines = self.text_lines(steps), _LINE.findall(self.text)
        kept = [line for at, old in block.items() for line in (new if at == number else [old])]
        expected = deepcopy(self.data)
        holder = _at(expected, steps[:-1])
        holder[steps[-1]] = "\n".join(kept).rstrip("\n") + "\n" * holder[steps[-1]].endswith("\n")
        indent = " " * (len(lines[number - 1]) - len(lines[number - 1].lstrip(" ")))
        lines[number - 1 : number] = [indent + line + self._newline for line in new]
        self._accept(iter(["".join(lines)]), expected, f"change line {number}")

    def end_last_line(self) -> None:
        """A text block at the end of the file gains a line end, which nothing may follow it without."""
        if (text := self._with_lines(len(self.text), [])) != self.text:
            self.text, self.data = text, parse_yaml(text, self.path) or {}

    def line_of(self, steps: Sequence[str | int]) -> int:
        return int(self._node(steps).start_mark.line + 1)

    def _ways_to_remove(self, steps: Sequence[str | int]) -> Iterator[str]:
        holder, last = self._node(steps[:-1]), steps[-1]
        if holder.flow_style:
            rest = deepcopy(_at(self.data, steps[:-1]))
            del rest[last]
            yield self.text[: holder.start_mark.index] + _flow(rest) + self.text[holder.end_mark.index :]
        elif first := (holder.value[last:] if isinstance(last, int) else _entry(holder, last)):
            mark = first[0].start_mark
            start = mark.index - mark.column
            column = self.text.find("-", start) - start if isinstance(last, int) else mark.column
            end = self._block_end(start, column, of_key=isinstance(last, str))
            yield self.text[:start] + self.text[end:]

    def _accept(self, texts: Iterator[str], expected: dict[str, Any], change: str) -> None:
        for text in texts:
            try:
                data = parse_yaml(text, self.path)
            except TopidError:
                continue
            if data == expected:
                self.text, self.data = text, data
                return
        raise TopidError(
            f"{self.path} is laid out in a way that cannot be edited safely, such as with an alias. "
            f"Nothing was written. By hand, {change}, and run this again."
        )

    def _ways_to_put(self, steps: Sequence[str | int], key: str, value: Any) -> Iterator[str]:
        mapping = self._node(steps)
        if not isinstance(mapping, MappingNode):
            yield self._with_lines(len(self.text), ([""] if self.text else []) + _block({key: value}))
        elif entry := _entry(mapping, key):
            yield self._with_value(*entry, value, inline=bool(mapping.flow_style))
        elif mapping.flow_style:
            yield from self._flow_insertions(mapping, _flow({key: value})[1:-1], len(mapping.value))
        else:
            last = mapping.value[-1][0].start_mark
            lines = _indented(_block({key: value}, self._list_indent()), last.column)
            gap = [] if steps else [""]
            yield self._with_lines(self._block_end(last.index, last.column, of_key=True), gap + lines)
            # A text block at the end of a file would gain a line end.
            yield self._with_lines(last.index - last.column, lines + gap)

    def _with_value(self, name: Node, old: Node, value: Any, *, inline: bool) -> str:
        start = self.text.find(":", name.end_mark.index) + 1
        # The parser gives no usable position for nothing.
        absent = isinstance(old, ScalarNode) and old.value == "" and not old.style
        head, tail = self.text[:start], self.text[start if absent else old.end_mark.index :]
        if inline or not isinstance(value, list | dict):
            return f"{head} {_flow(value)}{tail}"
        lines = _indented(_block({"": value}, self._list_indent())[1:], name.start_mark.column)
        return self._with_lines(_line_end(head + tail, start), lines, head + tail)

    def _ways_to_insert(self, key: str, new: list[Any], index: int) -> Iterator[str]:
        sequence = self._node([key])
        if sequence and sequence.flow_style:
            yield from self._flow_insertions(sequence, _flow(new)[1:-1], index)
        elif dashes := self._dashes(key):
            dash = dashes[max(index - 1, 0)]
            prefix = dash.group() if dash.group().endswith(" ") else dash.group() + " "
            place = self._block_end(dash.start(), prefix.index("-")) if index else dash.start()
            is_spaced = index > 1 and not _LINE.findall(self.text[: dash.start()])[-1].strip()
            yield self._with_lines(place, [""] * is_spaced + _list_lines(new, prefix))

    def _flow_insertions(self, collection: Node, new: str, index: int) -> Iterator[str]:
        """`new` put inside brackets or braces."""
        members = [member[1] if isinstance(member, tuple) else member for member in collection.value]
        if not members:
            place = collection.end_mark.index - 1
        elif index == len(members):
            place, new = members[-1].end_mark.index, f", {new}"
        else:
            place, new = members[index].start_mark.index, f"{new}, "
        yield self.text[:place] + new + self.text[place:]

    def _ways_to_comment(self, key: str, index: int) -> Iterator[str]:
        for dash in self._dashes(key)[index : index + 1]:
            start, column = dash.start(), dash.group().index("-")
            end = self._block_end(start, column)
            lines = _LINE.findall(self.text[start:end])
            hidden = (
                f"{line[:column]}# {line[column:]}" if line[column:].strip() else line for line in lines
            )
            yield self.text[:start] + "".join(hidden) + self.text[end:]

    def _node(self, steps: Sequence[str | int]) -> Any:
        if self._composed[0] != self.text:
            self._composed = self.text, yaml_reader().compose(self.text)
        node = self._composed[1]
        for step in steps:
            if isinstance(step, int):
                node = node.value[step] if node else None
            else:
                node = entry[1] if (entry := _entry(node, step)) else None
        return node

    def _dashes(self, key: str) -> list[re.Match[str]]:
        """The start of each entry of the block list under a top-level key."""
        if not (entry := _entry(self._node([]), key)):
            return []
        mark = entry[0].start_mark
        end = self._block_end(mark.index, mark.column, of_key=True)
        dashes = list(_DASH.finditer(self.text, mark.index, end))
        return [dash for dash in dashes if dash.group().index("-") == dashes[0].group().index("-")]

    def _block_end(self, start: int, column: int, *, of_key: bool = False) -> int:
        """The end of the lines indented under the one at `start`. A key's list may be level with it."""
        end = _line_end(self.text, start)
        for line in _LINE.finditer(self.text, end):
            content = line.group().strip()
            depth = len(line.group()) - len(line.group().lstrip(" "))
            if content and (depth > column or (of_key and depth == column and re.match(r"-(\s|$)", content))):
                end = line.end()
            elif content and not content.startswith("#"):
                break
        return end

    def _list_indent(self) -> int:
        """How far this file indents a list under its key."""
        first = _DASH.search(self.text)
        return min(first.group().index("-"), 4) if first else 2

    def _with_lines(self, place: int, lines: list[str], text: str | None = None) -> str:
        text = self.text if text is None else text
        head = text[:place]
        if head.lstrip("\ufeff") and not head.endswith(("\r", "\n")):
            head += self._newline
        return head + "".join(line + self._newline for line in lines) + text[place:]


def _at(data: Any, steps: Sequence[Any]) -> Any:
    return reduce(getitem, steps, data)


def _entry(mapping: Any, key: str) -> tuple[Any, Any] | None:
    entries = mapping.value if isinstance(mapping, MappingNode) else []
    return next((entry for entry in entries if entry[0].value == key), None)


def _line_end(text: str, start: int) -> int:
    line = _LINE.match(text, start)
    return line.end() if line else start


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value)
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _block(mapping: dict[str, Any], list_indent: int = 2) -> list[str]:
    lines = []
    for key, value in mapping.items():
        if isinstance(value, list):
            lines += [f"{key}:", *_list_lines(value, " " * list_indent + "- ")]
        elif isinstance(value, dict):
            lines += [f"{key}:", *_indented(_block(value, list_indent), 2)]
        elif isinstance(value, str) and value.endswith("\n"):
            lines += [f"{key}: |", *_indented(value.splitlines(), 2)]
        else:
            lines.append(f"{key}: {_flow(value)}")
    return lines


def _list_lines(items: list[Any], prefix: str) -> list[str]:
    lines = []
    for item in items:
        first, *rest = _block(item) if isinstance(item, dict) else [_flow(item)]
        lines += [prefix + first, *_indented(rest, len(prefix))]
    return lines


def _indented(lines: list[str], columns: int) -> list[str]:
    return [" " * columns + line for line in lines]
