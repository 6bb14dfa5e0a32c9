"""The options in `config.yml` that the page edits: the buttons' labels, and how often to ask."""

from collections.abc import Mapping
from typing import Any

from rasa_topid.discovery.export import one_line
from rasa_topid.errors import TopidError
from rasa_topid.judge import Judge, JudgeOptions, Rates
from rasa_topid.questions.wording import Wording
from rasa_topid.wiring.yaml_file import YamlFile

_POLICY, _DETECTOR = ("policies", "ClarificationPolicy"), ("pipeline", "AmbiguityDetector")
_RIVALS_OF_ASK_RATE = ("t1", "t2", "max_error_rate")
_OFFERED_RATES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)


def check_wired(config: YamlFile) -> None:
    _entry(config, *_DETECTOR)
    _entry(config, *_POLICY)


def labels(config: YamlFile) -> dict[str, str]:
    return dict(_entry(config, *_POLICY)[1].get("labels") or {})


def set_labels(config: YamlFile, wanted: Mapping[str, str]) -> None:
    """An empty label gives the intent its generated one back."""
    steps, _ = _entry(config, *_POLICY)
    for intent, label in wanted.items():
        if not (label := one_line(label)):
            if intent in labels(config):
                config.remove([*steps, "labels", *[intent] * (len(labels(config)) > 1)])
        elif labels(config):
            config.put([*steps, "labels"], intent, label)
        else:
            config.put(steps, "labels", {intent: label})
    Wording.read({"labels": labels(config)}, owner=_POLICY[1])


def ask_rate(config: YamlFile) -> float | None:
    rate: float | None = _entry(config, *_DETECTOR)[1].get("max_ask_rate")
    return rate


def ask_rates(judge: Judge) -> dict[float | None, Rates]:
    """What `set_ask_rate` would bring for the default, None, and for a few round rates.

    A rate is left out if the bot cannot keep to it, or if it brings the same as a lower one.
    """
    found: dict[float | None, Rates] = {}
    least = min(point.asked for point in judge.curve())
    for rate in (None, *(rate for rate in _OFFERED_RATES if rate >= least)):
        options = judge.options.copy(update={**dict.fromkeys(_RIVALS_OF_ASK_RATE), "max_ask_rate": rate})
        rates = Judge.fit(judge.model, options).expected()
        if rates not in list(found.values())[1:]:
            found[rate] = rates
    return found


def set_ask_rate(config: YamlFile, rate: float | None) -> None:
    """None goes back to the default. Other options that set how often to ask are taken out."""
    JudgeOptions.read({"max_ask_rate": rate}, owner=_DETECTOR[1])
    steps, entry = _entry(config, *_DETECTOR)
    if rate is not None:
        config.put(steps, "max_ask_rate", rate)
    for option in (*_RIVALS_OF_ASK_RATE, *["max_ask_rate"] * (rate is None)):
        if option in entry:
            config.remove([*steps, option])


def _entry(config: YamlFile, key: str, name: str) -> tuple[list[str | int], dict[str, Any]]:
    for index, entry in enumerate(config.items(key)):
        if isinstance(entry, dict) and str(entry.get("name")).rpartition(".")[2] == name:
            return [key, index], entry
    raise TopidError(f"{config.path} has no {name}. Run `rasa-topid add` first.")
