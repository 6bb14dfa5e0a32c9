"""Training a bot only when something that its model rests on has changed."""

import hashlib
import io
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from rasa_topid.errors import TopidError
from rasa_topid.running.files import read_yaml
from rasa_topid.running.importing import check_domain, data_paths, load_importer
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import inside, progress

_PACKAGE = Path(__file__).parents[1]
_COLOUR = re.compile(r"\x1b\[\d+m")
_SLOW_COMPONENTS = {"DIETClassifier", "ResponseSelector", "TEDPolicy", "UnexpecTEDIntentPolicy"}
# Warnings of Rasa's that are untrue of a bot with the given component.
_FALSE_ALARMS = {
    "rasa_topid.nlu.SemanticClassifier": "You have defined training data with examples for training",
    "rasa_topid.nlu.SemanticEntityExtractor": (
        "You have defined training data (consisting of (entity examples|lookup)|with (entities|regexes))"
    ),
    "RegexEntityExtractor": "You have defined training data consisting of (entity examples|lookup tables)",
}


def ensure_model(bot: Path | Project) -> Path:
    """The archive that was trained on the bot's files as they are now, trained first if need be.

    It is also left as the newest in its folder, which is the one that Rasa's own commands pick.
    """
    project = bot if isinstance(bot, Project) else Project.find(bot)
    archive = model_path(project)
    if not archive.exists():
        progress("Training the bot...")
        _train(project, archive)
    archive.touch()
    return archive


def model_path(project: Project) -> Path:
    """Where that archive is, or would be. It loads Rasa, whose importer says what the data is."""
    with inside(project.folder), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Training shows them.
        check_domain(project)
        return project.models / f"topid-{_fingerprint(project)}.tar.gz"


def _train(project: Project, archive: Path) -> None:
    from rasa.model_training import train

    archive.parent.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(dir=archive.parent, prefix=".draft-") as draft,
        inside(project.folder),
        _useful_output(project),
    ):
        result = train(str(project.domain), str(project.config), data_paths(project), output=draft)
        if not result.model:
            raise TopidError(f"There is no training data in {project.data[0]}. Name its place with --data.")
        Path(result.model).replace(archive)


@contextmanager
def _useful_output(project: Project) -> Iterator[None]:
    """Progress bars where training is long, and only those of Rasa's warnings that are true."""
    components = set(_strings(read_yaml(project.config)))
    # Rasa draws its bars only at this level. Its loggers have read the level already, and stay quiet.
    bars = {"LOG_LEVEL": "INFO"} if components & _SLOW_COMPONENTS and sys.stderr.isatty() else {}
    # Unless it gives up, all that Rasa prints is the draft's path.
    with patch.dict(os.environ, bars), redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        for component in components & _FALSE_ALARMS.keys():
            warnings.filterwarnings("ignore", _FALSE_ALARMS[component])
        if project.domain.is_file():  # Rasa says this of every retrieval intent.
            warnings.filterwarnings("ignore", "The following duplicated intents")
        try:
            yield
        except SystemExit:
            raise TopidError(" ".join(_COLOUR.sub("", printed.getvalue()).split())) from None


def _fingerprint(project: Project) -> str:
    importer = load_importer(project)
    config, domain = importer.get_config(), importer.get_domain()
    parts = [
        config,
        domain.fingerprint(),
        domain.intent_properties,  # Rasa's fingerprint has only the intents' names.
        importer.get_stories().fingerprint(),
        importer.get_nlu_data().fingerprint(),
    ]
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode())
    for file in (*sorted(_PACKAGE.rglob("*")), *_named_in_config(project, config)):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:12]


def _named_in_config(project: Project, config: dict[str, Any]) -> Iterator[Path]:
    """The bot's own components, and the files that options point at."""
    for value in _strings(config):
        module = value.rpartition(".")[0].replace(".", "/")
        for name in (value, f"{module}.py", f"{module}/__init__.py"):
            if len(name) < 256 and (project.folder / name).is_file():
                yield project.folder / name


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
