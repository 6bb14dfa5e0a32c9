"""The paper's combining rules: one to four descriptions become one question."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from rasa_topid.clarify.phrasing.description import Description, spaced
from rasa_topid.clarify.phrasing.english import PREPOSITIONS
from rasa_topid.clarify.wording import Phrases

_ORDER = ("action", "topic", "clause", "phrase")


def align(options: Sequence[Description]) -> list[Description]:
    """Turn topics into actions ("check your balance") where that spares the question a second frame."""
    actions = [option.as_action for option in options]
    kinds = {option.kind for option in actions}
    is_wanted = kinds == {"action"} or any(option.kind == "action" for option in options)
    return actions if is_wanted and len({action.label for action in actions}) == len(actions) else [*options]


def arrange(options: Sequence[Description]) -> list[int]:
    """The options' positions in speaking order: like with like, starting with the likeliest one's frame."""
    leads_with_action = options[0].kind == "action"

    verbs = [option.verb for option in options]

    def place(position: int) -> tuple[bool, int, int]:
        kind = options[position].kind
        within = _ORDER.index(kind) if len(options) > 2 else 0
        return (kind == "action") != leads_with_action, within, verbs.index(verbs[position])

    return sorted(range(len(options)), key=place)


def combine(options: Sequence[Description], message: str, phrases: Phrases) -> str:
    """The question about options that are in speaking order. `message` is the customer's."""
    if {option.kind for option in options} == {"action", "clause"}:
        texts = [phrases.find_out.format(label=one.text) if not one.verb else one.text for one in options]
        return phrases.ask_action.format(options=phrases.one_of(texts))
    cut = sum((option.kind == "action") == (options[0].kind == "action") for option in options)
    if cut == len(options):
        return (
            _narrowed(options, message, phrases)
            or _in_two_runs(options, phrases)
            or _listed(options, phrases)
        )
    first, last = _listed(options[:cut], phrases), _listed(options[cut:], phrases)
    return phrases.either_question.format(first=first.rstrip("?"), last=last[:1].lower() + last[1:])


def _listed(options: Sequence[Description], phrases: Phrases) -> str:
    if options[0].kind == "action":
        return phrases.ask_action.format(options=phrases.one_of(_actions(options)))
    texts = [phrases.example.format(label=one.label) if one.kind == "phrase" else one.text for one in options]
    frame = phrases.ask_clause if all(option.kind == "clause" for option in options) else phrases.ask_topic
    return frame.format(options=phrases.one_of(_said_once(texts)))


def _in_two_runs(options: Sequence[Description], phrases: Phrases) -> str | None:
    """ "Apply for a mortgage or a car loan, or check our rates": each of two verbs is said once."""
    runs = [list(run) for _, run in groupby(options, key=lambda option: option.verb)]
    if len(runs) != 2 or len(options) == 2:
        return None
    return phrases.ask_action.format(options=phrases.one_of([phrases.one_of(_actions(run)) for run in runs]))


def _actions(options: Sequence[Description]) -> list[str]:
    """The actions' texts, with what the later ones share with the first left out."""
    first, *others = options
    if _share(options, "verb", "thing"):
        return [first.text, *(option.tail or option.text for option in others)]
    if _share(options, "verb") and all(option.head != "something" for option in options):
        return [first.text, *(spaced(option.thing, option.tail) for option in others)]
    if len(others) == 1 and _share(options, "thing") and first.determiner in ("the", "your"):
        return [first.text, _with_pronoun(others[0])]
    return [option.text for option in options]


def _said_once(texts: Sequence[str]) -> list[str]:
    """ "The fee for paying by card or by cheque": a long shared start, up to a preposition, is said once."""
    split = [text.split() for text in texts]
    shared = [
        column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*split, strict=False))
    ]
    cuts = [at for at, word in enumerate(shared) if word in PREPOSITIONS and at > 2]
    cuts += [2] * (shared[:2] == ["being", "charged"])
    return [texts[0], *(" ".join(words[max(cuts, default=0) :]) for words in split[1:])]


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
