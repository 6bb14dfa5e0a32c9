"""Checked options, so that a slip in `config.yml` is named at training time."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, TypeVar

from rasa_topid.errors import TopidError

# Rasa holds pydantic at version 1, and other programs need version 2, which keeps the same API in
# `pydantic.v1`. So the rest of the package takes pydantic's names from here.
if TYPE_CHECKING:
    import pydantic
else:
    try:
        import pydantic.v1 as pydantic
    except ImportError:
        import pydantic

BaseModel = pydantic.BaseModel
Field = pydantic.Field
ModelField = pydantic.fields.ModelField
ValidationError = pydantic.ValidationError
root_validator = pydantic.root_validator
validator = pydantic.validator

OptionsT = TypeVar("OptionsT", bound="Options")


class Options(BaseModel):
    """Base of every group of options: immutable, with unknown names refused."""

    class Config:
        extra = pydantic.Extra.forbid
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

    def part(self, group: type[OptionsT]) -> OptionsT:
        """Those of these options that belong to a smaller group."""
        return group(**self.dict(include=set(group.__fields__), exclude_unset=True))


def suggestion(name: str, known: list[str]) -> str:
    """A sentence that points from a misspelt name to the known ones."""
    if close := get_close_matches(name, known, n=1):
        return f"Did you mean '{close[0]}'?"
    if not known:
        return "Remove it."
    shown = sorted(known)[:20]
    return f"Choose from: {', '.join(shown)}{', ...' if len(known) > len(shown) else '.'}"
