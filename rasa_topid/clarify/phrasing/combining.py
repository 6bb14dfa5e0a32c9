"""The paper's combining rules: one to four descriptions become one question."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from rasa_topid.clarify.phrasing.description import Description, spaced
from rasa_topid.clarify.wording import Phrases


def combine(options: Sequence[Description], message: str, phrases: Phrases) -> str:
    """The question, with the options in the order given. `message` is the customer's."""
    options = [
        replace(option, tail=phrases.example.format(label=option.tail)) if option.kind == "phrase" else option
        for option in options
    ]
    runs = [list(run) for _, run in groupby(options, key=lambda option: option.kind == "action")]
    if len(runs) > 1 and len(options) > 2:
        return phrases.ask_topic.format(options=phrases.one_of([option.as_topic for option in options]))
    if len(runs) == 2:
        first, last = (_listed(run, phrases) for run in runs)
        return phrases.either_question.format(first=first.rstrip("?"), last=last[:1].lower() + last[1:])
    return _narrowed(options, message, phrases) or _listed(options, phrases)


def _listed(options: Sequence[Description], phrases: Phrases) -> str:
    texts = [option.text for option in options]
    if options[0].kind != "action":
        frame = (
            phrases.ask_clause if all(option.kind == "clause" for option in options) else phrases.ask_topic
        )
        return frame.format(options=phrases.one_of(texts))
    if _share(options, "verb"):
        texts[1:] = [spaced(option.thing, option.tail) for option in options[1:]]
    elif len(options) == 2 and _share(options, "thing") and options[0].determiner in ("the", "your"):
        texts[1] = _with_pronoun(options[1])
    return phrases.ask_action.format(options=phrases.one_of(texts))


def _narrowed(options: Sequence[Description], message: str, phrases: Phrases) -> str | None:
    """A question that asks for the one part in which actions differ, where that reads better than a list."""
    first = options[0]
    if len(options) == 1 or first.kind != "action":
        return None
    if _share(options, "verb", "head") and all(option.modifier and not option.tail for option in options):
        kinds = [kind for kind in _common(options, "modifier_hypernyms") if kind != "person"]
        if kinds or len(options) > 2:
            modifiers = phrases.one_of([option.modifier for option in options])
            kind = kinds[0] if kinds else phrases.kind.format()
            return phrases.ask_kind.format(kind=kind, thing=first.head, action=first.verb, options=modifiers)
    if _share(options, "verb", "role") and len({option.thing for option in options}) == 1:
        tails = phrases.one_of([option.tail for option in options])
        return phrases.ask_role.format(role=first.role, action=spaced(first.verb, first.thing), options=tails)
    if _share(options, "thing"):
        # WordNet's idea of what two verbs share is often odd. The customer's own word is safe.
        said = re.findall(r"[a-z]+", message.lower())
        for verb in (verb for verb in _common(options, "verb_hypernyms") if verb in said):
            ways = phrases.one_of([_with_pronoun(option) for option in options])
            return phrases.ask_role.format(role="How", action=spaced(verb, first.thing), options=ways)
    return None


def _share(options: Sequence[Description], *parts: str) -> bool:
    values = [{getattr(option, part) for option in options} for part in parts]
    return all(len(seen) == 1 and "" not in seen for seen in values) and all(
        option.head or option.tail for option in options
    )


def _common(options: Sequence[Description], part: str) -> list[str]:
    first, *others = (getattr(option, part).split() for option in options)
    return [word for word in first if all(word in other for other in others)]


def _with_pronoun(action: Description) -> str:
    verb, _, particle = action.verb.partition(" ")
    pronoun = "them" if action.plural else "it"
    is_preposition = particle in ("for", "to", "with")
    return (
        spaced(action.verb, pronoun, action.tail)
        if is_preposition
        else spaced(verb, pronoun, particle, action.tail)
    )
