"""Retrieval intents, in the shape that Rasa's ResponseSelector gives them in parse data."""

from collections.abc import Mapping, Sequence
from typing import Any

SELECTOR = "response_selector"
ALL_INTENTS = "all_retrieval_intents"


def selection(ranking: Sequence[tuple[str, float]]) -> dict[str, Any]:
    """One selector's output. `ranking` holds full names such as `faq/hours`, best first."""
    intent, confidence = ranking[0]
    return {
        "response": {
            "intent_response_key": intent,
            "utter_action": f"utter_{intent}",
            "confidence": confidence,
        },
        "ranking": [{"intent_response_key": name, "confidence": share} for name, share in ranking],
    }


def sub_intents(selector: Mapping[str, Any], intent: str) -> dict[str, float]:
    """How the selectors divide `intent` among its sub-intents. Empty if it has none."""
    output = selector.get(intent) or selector.get("default") or {}
    scores = {
        entry["intent_response_key"]: entry["confidence"]
        for entry in output.get("ranking", ())
        if entry["intent_response_key"].startswith(f"{intent}/")
    }
    total = sum(scores.values())
    return {name: score / total for name, score in scores.items()} if total > 0 else {}
