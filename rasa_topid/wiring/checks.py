"""What would keep a wired bot from working, found before anything is written."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import relpath
from pathlib import Path
from typing import Any
from unittest.mock import patch

from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.languages import is_english
from rasa_topid.running.files import read_text, read_yaml, yaml_files
from rasa_topid.running.importing import check_domain, load_importer
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import in_one_line, inside, progress
from rasa_topid.wiring.config import has_own_encoder, other_language

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def check_project(project: Project) -> None:
    """Ask Rasa what the bot's domain and examples are, and refuse a bot that the wiring would not serve."""
    from rasa.shared.core.domain import Domain

    with inside(project.folder), _stand_in_variables(project), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check_domain(project)
        try:
            with _files_opened() as opened:
                importer = load_importer(project)
                importer.get_domain()
            messages = importer.get_nlu_data().intent_examples
        except Exception as error:  # A bot's own importer may need a service that is not here.
            cause = in_one_line(error).rstrip(".")
            progress(f"Warning: Rasa could not read the bot's data, so it was not checked: {cause}.")
            return
        if opened.isdisjoint(file.resolve() for file in yaml_files(project.domain)) and _has_importers(
            project
        ):
            own = (file for file in opened if file != project.config.resolve() and file.is_file())
            raise _unread_domain(project, sorted(file for file in own if Domain.is_domain_file(file)))
    examples = [_example(message) for message in messages if message.get("text")]
    if not examples:
        progress("Warning: Rasa finds no NLU examples. Name their place with --data; Markdown is not read.")
    elif not (has_own_encoder(read_yaml(project.config)) or is_english(examples)):
        raise other_language("The bot's NLU examples are not in English", project.config)


def _has_importers(project: Project) -> bool:
    return bool((read_yaml(project.config) or {}).get("importers"))


def _unread_domain(project: Project, read: list[Path]) -> TopidError:
    step = "Have it read that file, and run this again."
    if read:
        # To Rasa, a file that has only responses is a domain too.
        main = max(read, key=lambda file: "intents" in read_yaml(file))
        step = f"Run this again with a file that it reads: --domain {relpath(main, project.folder)}"
    return TopidError(f"The bot's importer never reads {project.domain}, where our actions would go. {step}")


def _example(message: Any) -> Example:
    entities = (Entity(e["entity"], e["start"], e["end"]) for e in message.get("entities") or ())
    return Example(message.get("text"), message.get("intent"), tuple(entities))


@contextmanager
def _stand_in_variables(project: Project) -> Iterator[None]:
    """Rasa reads no file with a ${NAME} that is not set, and production's secrets are not set here."""
    files = (project.config, *yaml_files(project.domain))
    names = {name for file in files for name in _VARIABLE.findall(read_text(file))}
    with patch.dict(os.environ, {name: name for name in names - os.environ.keys()}):
        yield


@contextmanager
def _files_opened() -> Iterator[set[Path]]:
    """The files that Python opens during the block, by whatever means an importer has."""
    opened: set[Path] = set()
    is_open = True

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if is_open and event == "open" and not isinstance(arguments[0], int):
            opened.add(Path(os.fsdecode(arguments[0])).resolve())

    sys.addaudithook(note)  # A hook cannot be taken away, only made idle.
    try:
        yield opened
    finally:
        is_open = False
