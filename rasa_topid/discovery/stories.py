"""The user turns of a bot's test stories."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity
from rasa_topid.running.files import read_yaml, yaml_files

_ENTITY = re.compile(r"\[([^\[\]]+)\](\([^()]+\)|\{[^{}]+\}|\[\{.*?\}\])")
_NAME = re.compile(r'(?:^\(|"entity"\s*:\s*")([^":)]*)')


@dataclass(frozen=True)
class Turn:
    text: str
    entities: list[Entity]
    intent: str
    after: str | None
    """The bot's last action before it."""
    is_in_form: bool


@dataclass(frozen=True)
class Story:
    name: str
    file: str
    turns: list[Turn]


def read_stories(path: Path) -> list[Story]:
    """The stories in a YAML file, or in those under a folder. A turn with no text never reaches NLU."""
    stories = []
    for file in yaml_files(path):
        content = read_yaml(file)
        try:
            for story in (isinstance(content, dict) and content.get("stories")) or []:
                stories.append(Story(str(story["story"]), file.name, list(_turns(story.get("steps") or []))))
        except (KeyError, TypeError, AttributeError):
            raise TopidError(f"{file} has a story that is not in Rasa's format. Mend or remove it.") from None
    return stories


def _turns(steps: list[dict[str, Any]]) -> Iterator[Turn]:
    action, form = None, None
    for step in steps:
        if step.get("user") and step.get("intent"):
            yield Turn(*_without_markup(str(step["user"]).strip()), str(step["intent"]), action, bool(form))
        action, form = step.get("action", action), step.get("active_loop", form)


def _without_markup(written: str) -> tuple[str, list[Entity]]:
    text, *rest = _ENTITY.split(written)
    entities = []
    for value, markup, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        name = _NAME.search(markup)
        entities.append(Entity(name[1] if name else "", len(text), len(text) + len(value)))
        text += value + after
    return text, entities
