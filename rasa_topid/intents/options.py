"""What a builder can set about when to ask."""

from collections.abc import Sequence
from typing import Any

from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import base_intent
from rasa_topid.options import Field, Options, root_validator, suggestion


class JudgeOptions(Options):
    """When to ask. A rate is a share of the clear messages that the bot knows."""

    max_ask_rate: float | None = Field(default=None, ge=0, le=1)
    max_error_rate: float | None = Field(default=None, ge=0, le=1)
    max_lost_rate: float | None = Field(default=None, ge=0, le=1)
    t1: float | None = Field(default=None, ge=0, le=1)
    t2: float | None = Field(default=None, ge=0, le=1)
    never_offer: tuple[str, ...] = ()
    always_confirm: tuple[str, ...] = ()
    split_requests: bool = True

    @root_validator(skip_on_failure=True)
    def _agree(cls, values: dict[str, Any]) -> dict[str, Any]:  # noqa: N805
        given = {name for name, value in values.items() if value is not None}
        if given & {"t1", "t2"} and given & {"max_ask_rate", "max_error_rate"}:
            raise ValueError("t1 and t2 take the place of max_ask_rate and max_error_rate, so set one pair")
        for intent in sorted(set(values["never_offer"]) & set(values["always_confirm"])):
            raise ValueError(f"'{intent}' is in both never_offer and always_confirm, so take it out of one")
        return values


def is_listed(intent: str, names: Sequence[str]) -> bool:
    return intent in names or base_intent(intent) in names


def check_intents(options: JudgeOptions, intents: Sequence[str]) -> None:
    known = sorted({*intents, *map(base_intent, intents)})
    for option in ("never_offer", "always_confirm"):
        for name in getattr(options, option):
            if name not in known:
                raise TopidError(
                    f"Option '{option}' names '{name}', which is no intent with examples. "
                    f"{suggestion(name, known)}"
                )
