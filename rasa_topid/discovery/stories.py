"""The user turns of a bot's test stories."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from rasa_topid.errors import TopidError
from rasa_topid.running.files import read_yaml, yaml_files

_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\{.*?\}\])")


@dataclass(frozen=True)
class Turn:
    text: str
    intent: str
    entities: list[tuple[int, int]]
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
            # Plain text and entities' values take turns.
            pieces = _ENTITY.split(str(step["user"]).strip())
            ends = list(accumulate(map(len, pieces)))
            entities = list(zip(ends[::2], ends[1::2], strict=False))
            yield Turn("".join(pieces), str(step["intent"]), entities, action, bool(form))
        action, form = step.get("action", action), step.get("active_loop", form)
