"""Edits to a bot's files, drafted in memory, shown as a diff, and written all or none."""

from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from rasa_topid.errors import TopidError
from rasa_topid.running.files import write_together
from rasa_topid.wiring.yaml_file import YamlFile

_CONTEXT_LINES = 2


@dataclass(frozen=True)
class FileDiff:
    name: str
    """The path from the bot's folder."""
    is_new: bool
    lines: list[str]
    """The hunks of a unified diff."""


class Changes:
    """Take each file from `yaml` and edit it. Nothing reaches the disk before `apply`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._files: dict[Path, YamlFile] = {}
        self._before: dict[Path, bytes | None] = {}

    def yaml(self, path: Path) -> YamlFile:
        """The file with all edits so far. Two links to one file give the same object."""
        path = path.resolve()
        if path not in self._files:
            # Read first, so that a save between the two reads counts as a change.
            self._before[path] = _content(path)
            self._files[path] = YamlFile(path)
        return self._files[path]

    def may_write(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self._folder)

    def name(self, path: Path) -> str:
        return (path.resolve().relative_to(self._folder) if self.may_write(path) else path).as_posix()

    def diffs(self) -> list[FileDiff]:
        found = []
        for path, after in self._after().items():
            old, new = (content.decode().splitlines() for content in (self._before[path] or b"", after))
            lines = list(unified_diff(old, new, n=_CONTEXT_LINES, lineterm=""))[2:]
            found.append(FileDiff(self.name(path), self._before[path] is None, lines))
        return found

    def diff(self) -> str:
        return "\n".join(
            line for file in self.diffs() for line in (f"--- {file.name}", f"+++ {file.name}", *file.lines)
        )

    def apply(self) -> None:
        """Write, unless a file that the edits rest on has changed since it was read."""
        after = self._after()
        self._check_unchanged(self._before, "Nothing was written. Make the change again.")
        write_together(after)

    def undo(self) -> None:
        """Take back what `apply` wrote, unless one of those files has changed since."""
        after = self._after()
        self._check_unchanged(dict(after), "Nothing was undone. Take the change back by hand.")
        write_together({path: before for path in after if (before := self._before[path]) is not None})
        for path in (path for path in after if self._before[path] is None):
            path.unlink()
            with suppress(OSError):  # The folder holds other files.
                path.parent.rmdir()

    def _after(self) -> dict[Path, bytes]:
        texts = {path: file.text.encode() for path, file in self._files.items()}
        changed = {path: text for path, text in texts.items() if text != (self._before[path] or b"")}
        for path in (path for path in changed if not self.may_write(path)):
            raise TopidError(
                f"{path} lies outside the bot's folder, {self._folder}. Nothing was written. Edit it by hand."
            )
        return changed

    def _check_unchanged(self, expected: dict[Path, bytes | None], remedy: str) -> None:
        for path, content in expected.items():
            # A link that was put there meanwhile could lead out of the folder.
            if path.resolve() != path or _content(path) != content:
                raise TopidError(f"{self.name(path)} has changed meanwhile. {remedy}")


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
