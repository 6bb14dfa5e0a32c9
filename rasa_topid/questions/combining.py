"""The paper's combining rules: one to four descriptions become one question."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from rasa_topid.questions import hypernyms
from rasa_topid.questions.description import Description, spaced
from rasa_topid.questions.wording import Phrases

_ORDER = ("action", "topic", "clause", "quote")
_SEPARABLE = ("", "up", "down", "off", "out")
"""Particles that surely follow a pronoun: "turn it up", but not "check it on"."""


def align(options: Sequence[Description]) -> list[Description]:
    """Beside a quote, topics are quoted too: one frame reads better than two."""
    if {option.kind for option in options} == {"topic", "quote"}:
        return [replace(option, kind="quote") for option in options]
    return list(options)


def arrange(options: Sequence[Description]) -> list[int]:
    """The options' positions in speaking order: like with like, and otherwise as they came."""
    return sorted(range(len(options)), key=lambda place: _ORDER.index(options[place].kind))


def combine(options: Sequence[Description], said: Collection[str], phrases: Phrases) -> str:
    """The question about options that are in speaking order. `said` holds the customer's words."""
    spoken = [option for option in options if option.kind != "quote"]
    labels = [option.in_full or option.label for option in options if option.kind == "quote"]
    if not labels:
        return _compose(spoken, said, phrases)
    quoting = phrases.with_labels(phrases.ask_label, labels)
    if not spoken:
        return quoting
    first = _compose(spoken, said, phrases).rstrip("?")
    return phrases.either_question.format(first=first, last=quoting[:1].lower() + quoting[1:])


def _compose(options: Sequence[Description], said: Collection[str], phrases: Phrases) -> str:
    actions = [option for option in options if option.kind == "action"]
    topics, clauses = ([one.text for one in options if one.kind == kind] for kind in ("topic", "clause"))
    if not actions:
        frame = phrases.ask_topic if topics else phrases.ask_clause
        return frame.format(options=phrases.one_of(topics + clauses))
    if topics or clauses:
        verb = phrases.ask_about if topics else phrases.find_out
        choices = [*_each(actions), spaced(verb.format(), phrases.one_of(topics + clauses))]
        return phrases.ask_action.format(options=phrases.one_of(choices))
    return _narrowed(actions, said, phrases) or phrases.ask_action.format(options=_listed(actions, phrases))


def _narrowed(actions: Sequence[Description], said: Collection[str], phrases: Phrases) -> str | None:
    """A question that asks for the one part in which the actions differ, if that reads better than a list."""
    first = actions[0]
    if len(actions) == 1:
        return None
    has_tails = any(action.tail for action in actions)
    if _share(actions, "verb", "head") and not has_tails and _differ(actions, "modifier"):
        modifiers = [action.modifier for action in actions]
        kinds = hypernyms.shared(modifiers, "noun")
        if kinds or len(actions) > 2:
            kind = kinds[0] if kinds else phrases.kind.format()
            return phrases.ask_kind.format(
                kind=kind, thing=first.head, action=first.verb, options=phrases.one_of(modifiers)
            )
    if _share(actions, "verb", "thing") and all(
        action.tail.startswith(("by ", "via ")) for action in actions
    ):
        ways = phrases.one_of([action.tail for action in actions])
        return phrases.ask_role.format(role="How", action=spaced(first.verb, first.thing), options=ways)
    if _share(actions, "thing") and not has_tails and all(map(_takes_a_pronoun, actions)):
        # WordNet's idea of what two verbs share is often odd. The customer's own word is safe.
        for verb in hypernyms.shared([action.verb for action in actions], "verb"):
            if verb in said:
                ways = phrases.one_of([_with_pronoun(action) for action in actions])
                return phrases.ask_role.format(role="How", action=spaced(verb, first.thing), options=ways)
    return None


def _listed(actions: Sequence[Description], phrases: Phrases) -> str:
    """The actions, with a start that they all share said once."""
    first = actions[0]
    if _share(actions, "verb", "thing") and _differ(actions, "tail") and _have_prepositions(actions):
        return spaced(first.verb, first.thing, phrases.one_of([action.tail for action in actions]))
    # After a tail, "or a card" could be read as part of it.
    is_clear = all(action.determiner for action in actions) and not any(one.tail for one in actions[:-1])
    if _share(actions, "verb") and is_clear:
        return spaced(first.verb, phrases.one_of([spaced(action.thing, action.tail) for action in actions]))
    return phrases.one_of(_each(actions))


def _each(actions: Sequence[Description]) -> list[str]:
    """Each action in full, but with a pronoun for what the one before it has just named."""
    return [actions[0].text] + [
        _with_pronoun(action)
        if action.thing == before.thing and not before.tail and _takes_a_pronoun(action)
        else action.text
        for before, action in pairwise(actions)
    ]


def _takes_a_pronoun(action: Description) -> bool:
    is_a_thing = "person" not in hypernyms.of(action.head, "noun")
    is_separable = action.verb.partition(" ")[2] in _SEPARABLE
    return (
        action.determiner in ("the", "your")
        and is_a_thing
        and is_separable
        and not action.tail.startswith("of ")
    )


def _with_pronoun(action: Description) -> str:
    verb, _, particle = action.verb.partition(" ")
    return spaced(verb, "them" if action.is_plural else "it", particle, action.tail)


def _have_prepositions(actions: Sequence[Description]) -> bool:
    return all(" " in action.tail for action in actions)


def _share(options: Sequence[Description], *parts: str) -> bool:
    return all(len({getattr(option, part) for option in options}) == 1 for part in parts)


def _differ(options: Sequence[Description], part: str) -> bool:
    """Whether each option has this part, and its own."""
    return len({getattr(option, part) for option in options} - {""}) == len(options)
