"""Which rows of a file the customers wrote, and which the staff or a bot. A doubt stops the reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.fields import Row, key, named
from rasa_topid.discovery.masking import mask
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import name_as_text

EVERYONE = "all"

_WHO = ("author", "sender", "speaker", "from", "participant", "actor")
# Fields that say what the writer is, so that each value needs a side.
_ROLES = (
    *("role", "direction", "speaker", "typename", "side", "party"),
    *(who + kind for who in _WHO for kind in ("type", "role")),
)
# Fields that name the writer. Most values are people.
_WRITERS = (*_WHO, *(who + "name" for who in _WHO), "who", "sentby")
_NAMES = (*_WRITERS, "user", "username", "name")
# Fields that often mean something else. They count only if they show both sides.
_VAGUE = ("type", "kind", "event", "source", "origin", "messagetype", "usertype")
_STAFF_FLAGS = (
    "isbot",
    "frombot",
    "isagent",
    "fromagent",
    "isstaff",
    "fromme",
    "isfromme",
    "outgoing",
    "botid",
)
_CUSTOMER_FLAGS = ("isuser", "fromuser", "iscustomer", "fromcustomer", "inbound", "incoming", "isinbound")
_FALSE = {"false", "0", "0.0", "no", "n", "f"}

_CUSTOMER = {
    "user",
    "customer",
    "client",
    "contact",
    "visitor",
    "guest",
    "caller",
    "human",
    "lead",
    "enduser",
}
_CUSTOMER |= {"requester", "patient", "student", "shopper", "inbound", "incoming"}
_MACHINE = {"bot", "chatbot", "assistant", "system", "rasa", "gpt", "chatgpt", "autoreply", "noreply"}
_MACHINE |= {"outbound", "outgoing"}
_STAFF = {"agent", "operator", "support", "staff", "advisor", "adviser", "representative", "helpdesk"}
_STAFF |= {"service", "care"}
# These are also parts of people's names, so they count only alone.
_WHOLE_CUSTOMER = {"in", "received"}
_WHOLE_MACHINE = {"ai", "model", "tool", "function", "action", "developer", "out", "sent", "template"}
_ADMIN = re.compile("admin(istrator)?|team|moderator")
"""Staff at a help desk, and a customer with more rights anywhere else."""


@dataclass(frozen=True)
class Speakers:
    """The builder's word on who is who. With neither, the file must show it."""

    customers: Sequence[str] = ()
    staff: Sequence[str] = ()


def is_known_speaker(name: str) -> bool:
    return _side(name) is not None


def staff_values(
    rows: Sequence[Row], names: Sequence[str], conversations: Sequence[str], given: Speakers, source: str
) -> dict[str, set[str]]:
    """For each field that tells the sides apart, its values in rows that no customer wrote."""
    if EVERYONE in map(key, given.customers):
        return {}
    values = {name: Counter(filter(None, (row.get(name) for row in rows))) for name in names}
    flags = {
        name: {v for v in values[name] if v.lower() not in _FALSE} for name in named(names, _STAFF_FLAGS)
    }
    flags |= {
        name: {v for v in values[name] if v.lower() in _FALSE} for name in named(names, _CUSTOMER_FLAGS)
    }
    if given.customers or given.staff:
        return flags | _as_given(values, given, source)

    found, roles = dict(flags), named(names, _ROLES)
    for name in named(names, _VAGUE):
        roles += [name] * _shows_both_sides(values[name])
    for name in roles:
        found[name] = _staff_roles(name, values[name], source)
    if any(values[name] for name in found):
        return found
    for name in named(names, _NAMES):
        found[name] = {value for value in values[name] if _side(value) in ("machine", "staff")}
        if named([name], _WRITERS):
            _check_dialogues(name, rows, conversations, found[name], source)
    if not any(found.values()):
        for name in names:
            if _shows_both_sides(values[name]) and all(map(_side, values[name])):
                raise doubt(name, values[name], source)
    return found


def doubt(name: str, values: Iterable[str], source: str) -> TopidError:
    return TopidError(
        f"In {source}, '{one_line(name)}' is {listed(values)}, and it is unclear who of these are customers. "
        f"Name each with --customer, or name the others with --staff. --customer {EVERYONE} reads every row."
    )


def listed(values: Iterable[str], most: int = 8) -> str:
    shown = sorted({one_line(mask(value[:100])) for value in values})
    return ", ".join(shown[:most]) + ", ..." * (len(shown) > most)


def _side(value: str) -> str | None:
    words = set(re.findall("[a-z]+", name_as_text(value))) if len(value) < 60 else set()
    if words & _MACHINE or key(value) in _WHOLE_MACHINE | _MACHINE:
        return "machine"
    if words & _STAFF:
        return "staff"
    return "customer" if words & _CUSTOMER or key(value) in _WHOLE_CUSTOMER | _CUSTOMER else None


def _shows_both_sides(values: Counter[str]) -> bool:
    # A field of sentences or ids has many values, and is not worth reading through.
    sides = set(map(_side, values)) if len(values) <= 10 else set()
    return "customer" in sides and bool(sides & {"machine", "staff"})


def _staff_roles(name: str, values: Counter[str], source: str) -> set[str]:
    sides = {value: _side(value) for value in values}
    others = {value for value, side in sides.items() if side != "customer"}
    unknown = {value for value in others if not sides[value]}
    if len(others) < len(sides):
        is_help_desk = unknown < others or key(name).endswith("type")
        is_clear = not unknown or (is_help_desk and all(_ADMIN.fullmatch(key(value)) for value in unknown))
    elif key(name).endswith("speaker") and unknown < others:
        # People's names beside "Agent" or "Bot".
        return others - unknown
    else:
        # With no "user" among them, "agent" and "member" may be what the customers do for a living.
        others -= unknown
        is_clear = len(sides) == 1 or (len(unknown) <= 1 and "staff" not in sides.values())
    if not is_clear:
        raise doubt(name, values, source)
    return others


def _check_dialogues(
    name: str, rows: Sequence[Row], conversations: Sequence[str], staff: set[str], source: str
) -> None:
    """Where most conversations are between two people, one of them is not the customer."""
    people = defaultdict(set)
    for row, conversation in zip(rows, conversations, strict=True):
        if conversation and (who := row.get(name)) and who not in staff:
            people[conversation].add(who)
    if 2 * sum(len(own) == 2 for own in people.values()) > len(people):
        raise doubt(name, set().union(*people.values()), source)


def _as_given(values: dict[str, Counter[str]], given: Speakers, source: str) -> dict[str, set[str]]:
    customers, staff = set(map(key, given.customers)), set(map(key, given.staff))
    likely_first = [*named(values, (*_ROLES, *_NAMES, *_VAGUE)), *values]
    found = {}
    for who in (*given.customers, *given.staff):
        name = next((name for name in likely_first if key(who) in map(key, values[name])), None)
        if name is None:
            raise TopidError(f"No row of {source} is from '{who}'. Check --customer and --staff.")
        is_sorted = not customers.isdisjoint(map(key, values[name]))
        found[name] = {v for v in values[name] if key(v) in staff or (is_sorted and key(v) not in customers)}
    return found
