"""Checked options, so that a slip in `config.yml` is named at training time."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, Extra, ValidationError

from rasa_topid.errors import TopidError

OptionsT = TypeVar("OptionsT", bound="Options")


class Options(BaseModel):
    """Base of every group of options: immutable, with unknown names refused."""

    class Config:
        extra = Extra.forbid
        allow_mutation = False

    @classmethod
    def read(cls: type[OptionsT], values: Mapping[str, Any], *, owner: str) -> OptionsT:
        """Check `values`. `owner` is the name under which the user wrote them."""
        for name in sorted(values.keys() - cls.__fields__.keys(), key=str):
            raise TopidError(f"{owner} has no option '{name}'. {suggestion(str(name), list(cls.__fields__))}")
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(step) for step in first["loc"] if step != "__root__")
            subject = f"Option '{place}' of {owner}" if place else owner
            raise TopidError(f"{subject} is not valid: {first['msg']}.") from None


def suggestion(name: str, known: list[str]) -> str:
    """A sentence that points from a misspelt name to the known ones."""
    if close := get_close_matches(name, known, n=1):
        return f"Did you mean '{close[0]}'?"
    if not known:
        return "Remove it."
    shown = sorted(known)[:20]
    return f"Choose from: {', '.join(shown)}{', ...' if len(known) > len(shown) else '.'}"
