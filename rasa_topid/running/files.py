"""Reading and writing a bot's files."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor

from rasa_topid.errors import TopidError
from rasa_topid.storage import replacing

_YAML_SUFFIXES = (".yml", ".yaml")


def yaml_files(path: Path) -> Iterator[Path]:
    """The path itself if it is a file, or else the YAML files under it, in order."""
    if path.is_file():
        yield path
    else:
        # Rasa too goes into linked folders.
        files = (Path(folder, name) for folder, _, names in os.walk(path, followlinks=True) for name in names)
        yield from sorted(file for file in files if file.suffix.lower() in _YAML_SUFFIXES and file.is_file())


def read_text(path: Path) -> str:
    """A file as Rasa reads it, UTF-8, with its line ends as they are."""
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise TopidError(f"{path} is not UTF-8, which Rasa needs. Save it as UTF-8.") from None


class _AsWritten(SafeConstructor):
    """Leaves ${NAME} alone. Once Rasa is imported, the library's own constructor looks it up."""


_AsWritten.add_constructor("!env_var", _AsWritten.construct_scalar)


def yaml_reader() -> YAML:
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _AsWritten
    return reader


def parse_yaml(text: str, source: Path) -> Any:
    try:
        return yaml_reader().load(text)
    except (YAMLError, ValueError) as error:  # ValueError: a date such as 2024-13-01
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}," if mark else source
        problem = " ".join(str(getattr(error, "problem", None) or error).split())
        raise TopidError(f"{place} is not valid YAML: {problem}.{spacing_hint(text)}") from None


def spacing_hint(text: str) -> str:
    """Both look like spaces in an editor."""
    return " Replace its tabs and no-break spaces with plain ones." if {"\t", "\xa0"} & set(text) else ""


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), path)


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write all the files or none: each is drafted in full before any takes its place."""
    with ExitStack() as undo, ExitStack() as drafts:
        for path, content in files.items():
            target = path.resolve()  # a link stays a link
            for folder in reversed(target.parents):
                if not folder.exists():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            draft = drafts.enter_context(replacing(target))
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
        undo.pop_all()
