"""The examples in a bot's NLU files: where each stands, and adding, moving, rewording and deleting them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.wordings import plain
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from rasa_topid.running.files import yaml_files
from rasa_topid.running.project import Project
from rasa_topid.wiring.yaml_file import YamlFile

_ENTITY = re.compile(r"\[([^\]]+)\](?:\([^)]+\)|\{[^}]+\}|\[.*?\])")
# Rasa reads [this](as) an entity, and a backslash as the start of an escape.
_NOT_MARKUP = str.maketrans("[]\\", "()/")


@dataclass(frozen=True)
class Place:
    """One example, as it is written."""

    intent: str
    written: str
    """With its entity markup."""
    file: Path
    line: int
    steps: tuple[str | int, ...]
    """The way to its block of examples, or to its own entry where each example has metadata."""

    @property
    def text(self) -> str:
        return without_markup(self.written)


def without_markup(written: str) -> str:
    return _ENTITY.sub(r"\1", written)


def with_markup(example: Example) -> str:
    """The example as one line of training data. Nothing that the user typed is read as markup."""
    text, pieces, end = example.text.translate(_NOT_MARKUP), [], 0
    for entity in sorted(example.entities, key=lambda entity: (entity.start, -entity.end)):
        if entity.start >= end:
            pieces += [text[end : entity.start], f"[{text[entity.start : entity.end]}]({entity.name})"]
            end = entity.end
    return one_line("".join(pieces) + text[end:])


def read_places(file: YamlFile) -> Iterator[Place]:
    for index, block in enumerate(file.items("nlu")):
        if not (isinstance(block, dict) and block.get("intent") and block.get("examples")):
            continue
        intent, steps = str(block["intent"]), ("nlu", index, "examples")
        if isinstance(block["examples"], list):
            for position, entry in enumerate(block["examples"]):
                if isinstance(entry, dict) and entry.get("text"):
                    own = (*steps, position)
                    yield Place(intent, str(entry["text"]).strip(), file.path, file.line_of(own), own)
            continue
        quoted = ((file.line_of(steps), line) for line in str(block["examples"]).splitlines())
        for number, line in file.text_lines(steps).items() or quoted:
            if line.startswith("-"):
                yield Place(intent, line[1:].strip(), file.path, number, steps)


class ExampleFiles:
    def __init__(self, project: Project, changes: Changes) -> None:
        self._project, self._changes = project, changes
        self._read: dict[Path, tuple[str, list[Place]]] = {}
        self._made: list[Path] = []

    def files(self) -> list[YamlFile]:
        """All the YAML files of the bot's data."""
        paths = [path for data in self._project.data for path in yaml_files(data)] + self._made
        return list(dict.fromkeys(map(self._changes.yaml, paths)))

    def file_for(self, key: str, usual_name: str) -> YamlFile:
        """The file with the most entries under `key`, or a new one."""
        holders = [file for file in self.files() if file.items(key) and self._changes.may_write(file.path)]
        if holders:
            return max(holders, key=lambda file: len(file.items(key)))
        first = self._project.data[0]
        self._made.append(first if first.is_file() else first / usual_name)
        file = self._changes.yaml(self._made[-1])
        if not file.data:
            file.put([], "version", "3.1")
        return file

    def all(self) -> list[Place]:
        for file in self.files():
            if file.path not in self._read or self._read[file.path][0] != file.text:
                self._read[file.path] = file.text, list(read_places(file))
        return [place for _, places in self._read.values() for place in places]

    def places(self, text: str, intent: str) -> list[Place]:
        return [place for place in self.all() if place.intent == intent and plain(place.text) == plain(text)]

    def add(self, examples: Iterable[Example]) -> list[Example]:
        """Add each under its intent, and return those. A text that the bot has already is left out."""
        taken = {plain(place.text) for place in self.all()}
        added, lines = [], defaultdict(list)
        for example in examples:
            written = with_markup(example)
            if written and (key := plain(without_markup(written))) not in taken:
                taken.add(key)
                added.append(example)
                lines[example.intent].append(written)
        for intent, own in lines.items():
            self._append(intent, own)
        return added

    def add_written(self, written: str, intent: str) -> None:
        """Add an example that the builder typed, with its markup."""
        self._append(intent, [self._checked(written)])

    def move(self, text: str, intent: str, target: str) -> None:
        """Give an example another intent. It keeps its markup."""
        written = self._found(text, intent)[0].written
        self.delete(text, intent)
        if not self.places(text, target):
            self._append(target, [written])

    def reword(self, text: str, intent: str, written: str) -> None:
        first, *copies = self._found(text, intent)
        written = self._checked(written, in_place_of=text)
        self._remove(copies)
        file = self._changes.yaml(first.file)
        if isinstance(first.steps[-1], int):
            file.put(first.steps, "text", written)
        else:
            file.put_line(first.steps, first.line, [f"- {written}"])

    def delete(self, text: str, intent: str) -> None:
        places = self._found(text, intent)
        if len(places) == sum(place.intent == intent for place in self.all()):
            raise TopidError(f"{intent} would have no example left. Remove the intent and its rules by hand.")
        self._remove(places)

    def _checked(self, written: str, in_place_of: str = "") -> str:
        if not (written := one_line(written)):
            raise TopidError("The example is empty. Type one.")
        for other in self.all():
            if plain(other.text) == plain(without_markup(written)) != plain(in_place_of):
                raise TopidError(f'"{written}" is an example of {other.intent} already. Word it otherwise.')
        return written

    def _found(self, text: str, intent: str) -> list[Place]:
        if not (places := self.places(text, intent)):
            raise TopidError(f'The YAML files of the bot\'s data have no "{text}" under {intent}.')
        for place in places:
            if place.steps[-1] == "examples" and not self._changes.yaml(place.file).text_lines(place.steps):
                name = self._changes.name(place.file)
                raise TopidError(f"{name}, line {place.line}, is not 'examples: |'. Edit it by hand.")
        return places

    def _remove(self, places: Sequence[Place]) -> None:
        for place in reversed(places):  # From the end, so that the other places stay true.
            file = self._changes.yaml(place.file)
            if sum(other.steps[:2] == place.steps[:2] for other in read_places(file)) == 1:
                file.remove(place.steps[:2])
            elif isinstance(place.steps[-1], int):
                file.remove(place.steps)
            else:
                file.put_line(place.steps, place.line, [])

    def _append(self, intent: str, examples: Sequence[str]) -> None:
        lines = [f"- {written}" for written in examples]
        own = [
            place for place in self.all() if place.intent == intent and self._changes.may_write(place.file)
        ]
        file = self._changes.yaml(own[-1].file) if own else self.file_for("nlu", "nlu.yml")
        if own and (block := file.text_lines(own[-1].steps)):
            file.put_line(own[-1].steps, own[-1].line, [block[own[-1].line], *lines])
        else:
            # Rasa joins the blocks of one intent.
            file.end_last_line()
            file.insert("nlu", [{"intent": intent, "examples": "\n".join(lines) + "\n"}])
