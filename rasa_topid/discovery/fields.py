"""Which field of a file's rows holds the users' messages. A doubt stops the reading, and is named."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import Any

from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.masking import mask
from rasa_topid.errors import TopidError

# All names are as `key` writes them.
_KINDS = (
    "text|message|msg|utterance|query|querie|question|request|content|body|sentence|input|prompt|transcript"
)
_TEXT = re.compile(rf"(message|msg|chat|raw|full|original)?({_KINDS})s?")
_USERS_TEXT = re.compile(
    rf"(user|customer|client|visitor|caller|human|incoming|inbound)s?({_KINDS}|says|said)s?(text)?"
)
_NOT_THE_MESSAGE = re.compile(
    "(attachment|block|file|button|quickreplie|entitie|textentitie|answer|output|error|bot|agent|assistant)s?"
    "|(bot|agent|assistant).+|responses|reply|replies|replytomessage|parsedata|metadata"
)
"""Parts of a record whose own `text` is something else."""
_SAMPLE_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Row:
    """A table's row or a JSON record. Nested fields have paths for names: `data.author.type`."""

    line: int
    cells: dict[str, Any]
    around: Mapping[str, Any] = field(default_factory=dict)
    """The fields of the records that this one stands in."""
    is_container: bool = False

    def get(self, name: str) -> str:
        value = self.cells.get(name, self.around.get(name))
        return "" if value is None else str(value).strip()


@lru_cache(maxsize=1000)
def key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@lru_cache(maxsize=1000)
def keys(path: str) -> tuple[str, ...]:
    """What a field may be called, the shortest first: "type" and "authortype" for `author.type`."""
    parts = path.split(".")
    return tuple(key("".join(parts[start:])) for start in reversed(range(len(parts))))


def all_names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.cells))


def named(names: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """The fields with one of the wanted names, in that order."""
    names = list(names)
    return list(dict.fromkeys(name for want in wanted for name in names if want in keys(name)))


def is_text_field(name: str, column: str | None = None) -> bool:
    if column:
        return key(column) in keys(name) or key(name) in keys(column)
    return bool(_TEXT.fullmatch(keys(name)[0])) or _is_users_field(name)


def text_fields(rows: Sequence[Row], column: str | None, source: str) -> list[str]:
    """The fields to read. There are several only where each row has one of them, or `column` names all."""
    names = all_names(rows)
    if column and (exact := [n for n in names if key(n) == key(column)] or named(names, [key(column)])):
        return exact
    inside = [name for name in names if not column or key(column) in map(key, name.split("."))]
    found = [name for name in inside if is_text_field(name) and not _is_accessory(name)]
    if not found:
        raise TopidError(
            f"Line {rows[0].line} of {source} has no '{column or 'text'}', only {_listed(names)}. "
            "Name the field of messages with --column."
        )
    values = {name: [text for row in rows if name in row.cells and (text := row.get(name))] for name in found}
    # A "request" of numbers or ids, or a wrapper's "message" of "OK", is no rival to a field of sentences.
    worded = [name for name in found if any(" " in text for text in values[name])]
    worded += [name for name in found if name not in worded and _could_be_typed(name, values[name], rows)]
    found = worded or [name for name in found if values[name]] or found[:1]
    if any(map(_is_users_field, found)):
        found = [name for name in found if _is_users_field(name) or not _rivals(name, found, rows)]
    for name in found:
        if rivals := _rivals(name, found, rows):
            samples = " or ".join(f"'{one_line(n)}' ({_sample(values[n])})" for n in (name, *rivals[:3]))
            raise TopidError(f"In {source}, the users' messages could be {samples}. Name one with --column.")
    if not column:
        _check_rows_without(found, rows, source)
    return found


def _is_users_field(name: str) -> bool:
    return any(_USERS_TEXT.fullmatch(short) for short in keys(name)[:2])


def _is_accessory(name: str) -> bool:
    return any(_NOT_THE_MESSAGE.fullmatch(key(part)) for part in name.split(".")[:-1])


def _could_be_typed(name: str, single_words: Sequence[str], rows: Sequence[Row]) -> bool:
    is_wrappers = all(row.is_container for row in rows if name in row.cells)
    return not is_wrappers and any(word.rstrip(".?!").isalpha() for word in single_words)


def _rivals(name: str, found: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """Fields that stand elsewhere than `name`, or beside it with another text."""
    return [
        other
        for other in found
        if other != name
        and (
            not _stand_together(name, other)
            or any("" != row.get(name) != row.get(other) != "" for row in rows)
        )
    ]


def _stand_together(*names: str) -> bool:
    """Siblings, or a field that is a text in some rows and holds one in others: `content.text`."""
    parents = [name.rpartition(".")[0] for name in names]
    return any(a == b for a, b in combinations([*parents, *names], 2))


def _check_rows_without(found: Sequence[str], rows: Sequence[Row], source: str) -> None:
    """A record with no text may be an attachment, or may keep its message under another name."""
    parents = {name.rpartition(".")[0] for name in found}
    with_text, without = set[str](), defaultdict[str, list[Row]](list)
    for row in rows:
        if any(name in row.cells for name in found):
            with_text.update(row.cells)
        elif not row.is_container:
            for name in row.cells:
                if name.rpartition(".")[0] in parents and len(row.get(name).split(maxsplit=2)) > 2:
                    without[name].append(row)
    for name in sorted(without.keys() - with_text):
        row = without[name][0]
        raise TopidError(
            f"Line {row.line} of {source} has no '{found[0]}', but '{one_line(name)}' "
            f"({_sample([row.get(name)])}) could be a message. Give both fields one name, or skip such "
            f"records with --column {found[0]}."
        )


def _sample(texts: Sequence[str]) -> str:
    shown = one_line(mask(texts[0][:1000])) if texts else ""
    return f'"{shown[:_SAMPLE_CHARACTERS]}{"…" * (len(shown) > _SAMPLE_CHARACTERS)}"'


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"'{one_line(mask(name[:200]))}'" for name in names[:12]) or "empty records"
