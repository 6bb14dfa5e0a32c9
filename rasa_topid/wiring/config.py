"""What a bot's `config.yml` needs."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from rasa_topid.errors import TopidError
from rasa_topid.running.files import read_yaml
from rasa_topid.wiring.yaml_file import YamlFile

_CLASSIFIER = "SemanticClassifier"
_EXTRACTOR = "SemanticEntityExtractor"
_DETECTORS = ("OpenIntentDetector", "OpenIntentExtractor", "AmbiguityDetector")
_POLICY = "ClarificationPolicy"
_RASA_CLASSIFIERS = {
    "DIETClassifier",
    "KeywordIntentClassifier",
    "LogisticRegressionClassifier",
    "MitieIntentClassifier",
    "SklearnIntentClassifier",
}
_FEATURIZERS = {"CountVectorsFeaturizer", "LanguageModelFeaturizer", "LexicalSyntacticFeaturizer"}
_READ_FEATURES = {
    "CRFEntityExtractor",
    "DIETClassifier",
    "ResponseSelector",
    "TEDPolicy",
    "UnexpecTEDIntentPolicy",
}
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def wire_config(config: YamlFile, *, semantic: bool, observe_only: bool) -> None:
    """Add our components and policy. With `semantic`, ours take over from the bot's classifier and DIET."""
    if (recipe := config.data.get("recipe") or "default.v1") != "default.v1":
        raise TopidError(f"{config.path} uses the recipe '{recipe}'. rasa-topid needs 'default.v1'.")
    _check_language(config)
    _spell_out_defaults(config)
    if semantic or not _may_classify(config):
        _take_over_classifying(config)
    if semantic:
        # Our token states are English, whatever encoder reads the intents.
        if not has_own_encoder(config.data):
            _take_over_entities(config)
        _drop_unread_featurizers(config)
    for position, name in enumerate(_DETECTORS):
        _ensure(config, name, before=_DETECTORS[position + 1 :])
    if observe_only:
        config.put(["pipeline", _names(config).index("AmbiguityDetector")], "observe_only", True)
    if _POLICY not in _names(config, "policies"):
        config.insert("policies", [{"name": f"rasa_topid.policy.{_POLICY}"}])


def _check_language(config: YamlFile) -> None:
    """Training would refuse the wired bot, which works as it is."""
    language = str(config.data.get("language") or "en")
    if not (language.lower().startswith("en") or has_own_encoder(config.data)):
        raise other_language(f"The bot has the language '{language}'", config.path)


def has_own_encoder(config: dict[str, Any] | None) -> bool:
    pipeline = (config or {}).get("pipeline") or []
    return any(isinstance(entry, dict) and entry.get("encoder") for entry in pipeline)


def other_language(finding: str, config: Path) -> TopidError:
    return TopidError(
        f"{finding}, and rasa-topid's encoder reads English. Nothing was written. To use a multilingual "
        f"model, add these lines to the pipeline in {config}, and run again with --semantic-classifier:\n"
        f"- name: rasa_topid.nlu.{_CLASSIFIER}\n"
        f"  encoder: {_MULTILINGUAL}"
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
    ours = (_EXTRACTOR, *_DETECTORS)
    return any(
        name == _CLASSIFIER or _classifies(entry) or ("." in entry["name"] and name not in ours)
        for entry, name in names
    )


def _take_over_classifying(config: YamlFile) -> None:
    _ensure(config, _CLASSIFIER, before=("ResponseSelector", "FallbackClassifier", *_DETECTORS))
    for index, entry in reversed(list(enumerate(config.items("pipeline")))):
        if _classifies(entry) and not _is_diet_with_entities(entry):
            config.comment_out("pipeline", index)
        elif _classifies(entry) and has_own_encoder(config.data):
            config.put(["pipeline", index], "intent_classification", False)


def _take_over_entities(config: YamlFile) -> None:
    """Ours stands where DIET stood, so that EntitySynonymMapper and the bot's own components still follow."""
    for index, entry in reversed(list(enumerate(config.items("pipeline")))):
        if _is_diet_with_entities(entry):
            if _EXTRACTOR not in _names(config):
                config.insert("pipeline", [{"name": f"rasa_topid.nlu.{_EXTRACTOR}"}], index + 1)
            config.comment_out("pipeline", index)


def _drop_unread_featurizers(config: YamlFile) -> None:
    """They would slow every message down. A component of the bot's own may read them."""
    names = _names(config) + _names(config, "policies")
    if not any(name in _READ_FEATURES or "." in name for name in names):
        for index, name in reversed(list(enumerate(_names(config)))):
            if name in _FEATURIZERS:
                config.comment_out("pipeline", index)


def _classifies(entry: dict[str, Any]) -> bool:
    return _name(entry) in _RASA_CLASSIFIERS and entry.get("intent_classification", True)


def _is_diet_with_entities(entry: dict[str, Any]) -> bool:
    return _name(entry) == "DIETClassifier" and entry.get("entity_recognition", True)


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
