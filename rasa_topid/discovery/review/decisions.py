"""What the builder decided on the page, kept in the bot's folder for the next review."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.masking import mask
from rasa_topid.discovery.wordings import plain
from rasa_topid.errors import TopidError
from rasa_topid.options import BaseModel, Field
from rasa_topid.running.files import write_together

FILE = "topid-review.json"
_VERSION = 1
_LONGEST_TITLE = 80


def fingerprint(text: str, intent: str = "") -> str:
    """Stands for a message in the file. It is masked first, as a short secret can be found from its hash."""
    key = f"{intent} {plain(mask(text))}"
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16]


class GroupDecision(BaseModel):
    anchors: list[str]
    """A few masked messages, by which the group is known again in a later log."""
    title: str | None = None
    dismissed: bool = False
    merged_into: str | None = None


class Decisions(BaseModel):
    """Groups go by the name that they were first found under, and messages by their `fingerprint`."""

    version: int = _VERSION
    groups: dict[str, GroupDecision] = Field(default_factory=dict)
    unticked: set[str] = Field(default_factory=set)
    """Messages that do not belong in their group."""
    rejected: set[str] = Field(default_factory=set)
    """Learned examples that are not to be offered again."""
    confirmed: set[str] = Field(default_factory=set)
    """Examples that were doubted, and are right as they stand."""

    def earlier(self) -> dict[str, list[str]]:
        return {name: group.anchors for name, group in self.groups.items()}

    def head(self, name: str) -> str:
        """The group that this one was merged into, or itself."""
        return (self.groups[name].merged_into if name in self.groups else None) or name

    def title(self, name: str) -> str:
        return (self.groups[name].title if name in self.groups else None) or name

    def is_dismissed(self, name: str) -> bool:
        return name in self.groups and self.groups[name].dismissed

    def remember(self, anchors: Mapping[str, Sequence[str]]) -> None:
        """Call it before deciding about a group. The first anchors stay, so that a group cannot drift."""
        for name, texts in anchors.items():
            self.groups.setdefault(name, GroupDecision(anchors=[one_line(mask(text)) for text in texts]))

    def rename(self, name: str, title: str) -> None:
        if not 0 < len(title := one_line(title)) <= _LONGEST_TITLE:
            raise TopidError(f"Give the request a name of 1 to {_LONGEST_TITLE} characters.")
        self.groups[name].title = title

    def merge(self, name: str, target: str) -> None:
        if (target := self.head(target)) == name:
            raise TopidError("A request cannot be merged with itself. Choose another.")
        for other in [other for other in self.groups if self.head(other) == name]:
            self.groups[other].merged_into = target

    def split(self, name: str) -> None:
        for group in self.groups.values():
            if group.merged_into == name:
                group.merged_into = None


def read_decisions(folder: Path) -> Decisions:
    path = folder / FILE
    if not path.exists():
        return Decisions()
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > _VERSION:
            raise TopidError(
                f"{path} has format {data['version']}, and this rasa-topid reads {_VERSION}. Upgrade it."
            )
        return Decisions.parse_obj(data)
    except (ValueError, KeyError, TypeError):
        raise TopidError(f"{path} is damaged. Mend it, or delete it to forget all decisions.") from None


@contextmanager
def deciding(folder: Path) -> Iterator[Decisions]:
    """Read the file afresh and write it back, so that what a colleague or another page decided is kept."""
    path = folder / FILE
    if path.resolve().parent != folder.resolve():
        raise TopidError(f"{path} is a link out of the bot's folder, so nothing was saved. Make it a file.")
    decisions = read_decisions(folder)
    yield decisions
    # Sorted and indented, to merge well under version control.
    text = json.dumps(decisions.dict(), indent=2, sort_keys=True, default=sorted, ensure_ascii=False)
    write_together({path: f"{text}\n".encode()})
