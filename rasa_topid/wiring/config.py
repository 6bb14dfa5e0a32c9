"""What a bot's `config.yml` needs."""

import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from rasa_topid.errors import TopidError
from rasa_topid.running.files import read_yaml
from rasa_topid.wiring.yaml_file import YamlFile

_CLASSIFIER = "SemanticClassifier"
_DETECTORS = ("OpenIntentDetector", "OpenIntentExtractor", "AmbiguityDetector")
_POLICY = "ClarificationPolicy"
_RASA_CLASSIFIERS = {
    "DIETClassifier",
    "KeywordIntentClassifier",
    "LogisticRegressionClassifier",
    "MitieIntentClassifier",
    "SklearnIntentClassifier",
}
_ENTITY_MARK = re.compile(rb'\]\([\w.-]+[:)]|"entity"\s*:')


def wire_config(config: YamlFile, data: Iterable[Path], *, semantic: bool, observe_only: bool) -> None:
    """Add our components and policy. With `semantic`, ours takes over from the bot's intent classifier."""
    if (recipe := config.data.get("recipe") or "default.v1") != "default.v1":
        raise TopidError(f"{config.path} uses the recipe '{recipe}'. rasa-topid needs 'default.v1'.")
    _check_language(config)
    _spell_out_defaults(config)
    if semantic or not _may_classify(config):
        imported = [config.path.parent / str(name) for name in config.items("imports")]
        _take_over_classifying(config, [*data, *imported])
    for position, name in enumerate(_DETECTORS):
        _ensure(config, name, before=_DETECTORS[position + 1 :])
    if observe_only:
        config.put(["pipeline", _names(config).index("AmbiguityDetector")], "observe_only", True)
    if _POLICY not in _names(config, "policies"):
        config.insert("policies", [{"name": f"rasa_topid.policy.{_POLICY}"}])


def _check_language(config: YamlFile) -> None:
    """Training would refuse the wired bot, which works as it is."""
    language = str(config.data.get("language") or "en")
    has_encoder = any(isinstance(entry, dict) and entry.get("encoder") for entry in config.items("pipeline"))
    if not (language.lower().startswith("en") or has_encoder):
        raise TopidError(
            f"{config.path} has the language '{language}', and rasa-topid's encoder reads English. Nothing "
            f"was written. First add rasa_topid.nlu.{_CLASSIFIER} with a multilingual model as its 'encoder'."
        )


def default_config() -> Any:
    """The pipeline and policies that Rasa gives a bot which names none."""
    return read_yaml(Path(str(files("rasa"))) / "engine/recipes/config_files/default_config.yml")


def _spell_out_defaults(config: YamlFile) -> None:
    """Rasa fills an absent list with its defaults, and stops doing so once the list has an entry."""
    defaults = default_config()
    for key in ("pipeline", "policies"):
        if config.data.get(key) is None:
            config.insert(key, defaults[key])


def _may_classify(config: YamlFile) -> bool:
    """Any component of the bot's own might be its classifier."""
    names = zip(config.items("pipeline"), _names(config), strict=True)
    return any(
        name == _CLASSIFIER or _classifies(entry) or ("." in entry["name"] and name not in _DETECTORS)
        for entry, name in names
    )


def _take_over_classifying(config: YamlFile, data: Iterable[Path]) -> None:
    _ensure(config, _CLASSIFIER, before=("ResponseSelector", "FallbackClassifier", *_DETECTORS))
    for index, entry in reversed(list(enumerate(config.items("pipeline")))):
        if not _classifies(entry):
            continue
        if _name(entry) == "DIETClassifier" and entry.get("entity_recognition", True) and _has_entities(data):
            config.put(["pipeline", index], "intent_classification", False)
        else:
            config.comment_out("pipeline", index)


def _classifies(entry: dict[str, Any]) -> bool:
    return _name(entry) in _RASA_CLASSIFIERS and entry.get("intent_classification", True)


def _has_entities(data: Iterable[Path]) -> bool:
    """Whether DIET has entities to learn. In doubt it has: that costs only training time."""
    paths = [file for path in data for file in (path, *path.rglob("*")) if file.is_file()]
    return not paths or any(_ENTITY_MARK.search(file.read_bytes()) for file in paths)


def _ensure(config: YamlFile, name: str, *, before: Iterable[str]) -> None:
    names = _names(config)
    if name not in names:
        index = min((names.index(later) for later in before if later in names), default=None)
        config.insert("pipeline", [{"name": f"rasa_topid.nlu.{name}"}], index)


def _names(config: YamlFile, key: str = "pipeline") -> list[str]:
    for entry in config.items(key):
        if not (isinstance(entry, dict) and isinstance(entry.get("name"), str)):
            raise TopidError(
                f"An entry under '{key}' in {config.path} has no name. Write it as '- name: ...'."
            )
    return [_name(entry) for entry in config.items(key)]


def _name(entry: dict[str, Any]) -> str:
    """The short name of a component of Rasa's or ours, however it is spelt; the full name of any other."""
    name: str = entry["name"]
    return name.rpartition(".")[2] if name.startswith(("rasa.", "rasa_topid.")) else name
