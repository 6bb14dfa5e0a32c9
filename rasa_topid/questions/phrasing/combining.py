"""The paper's combining rules: one to four descriptions become one question."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile

from rasa_topid.english import PREPOSITIONS
from rasa_topid.questions.phrasing.description import Description, spaced
from rasa_topid.questions.wording import Phrases

_YOURS = re.compile(r"your \w+(?= (?:is|are)\b)")
_ORDER = ("topic", "action", "clause", "phrase")


def align(options: Sequence[Description]) -> list[Description]:
    """Turn topics into actions ("check your balance") where the question will be about actions."""
    actions = [option.as_action for option in options]
    has_actions = all(one.verb for one in actions) or any(option.verb for option in options)
    is_distinct = len({action.label for action in actions}) == len(actions)
    return actions if has_actions and is_distinct and not _is_about_topics(actions) else list(options)


def arrange(options: Sequence[Description]) -> list[int]:
    """The options' positions in speaking order: like with like, and otherwise as they came."""
    order = _ORDER if _is_about_topics(options) else ("action", "clause", "topic", "phrase")

    def place(position: int) -> tuple[int, int]:
        one = options[position]
        alike = (
            at
            for at, other in enumerate(options)
            if _share([one, other], "thing") or _share([one, other], "verb")
        )
        return order.index(one.kind), next(alike, position)

    return sorted(range(len(options)), key=place) if len(options) > 2 else list(range(len(options)))


def combine(options: Sequence[Description], message: str, phrases: Phrases) -> str:
    """The question about options that are in speaking order. `message` is the customer's."""
    kinds = {option.kind for option in options}
    if kinds == {"clause"}:
        return phrases.ask_clause.format(options=phrases.one_of([option.text for option in options]))
    if _is_about_topics(options) or "action" not in kinds:
        return phrases.ask_topic.format(options=_topics(options, phrases))
    if len(options) == 2 and not kinds <= {"action", "clause"}:
        first, last = (combine([option], message, phrases) for option in options)
        return phrases.either_question.format(first=first.rstrip("?"), last=last[:1].lower() + last[1:])
    actions = [_as_action(option, phrases) for option in options]
    return _narrowed(actions, message, phrases) or phrases.ask_action.format(
        options=_actions(actions, phrases)
    )


def _is_about_topics(options: Sequence[Description]) -> bool:
    """A longer list takes one frame, that of most of its options."""
    topics = sum(option.kind in ("topic", "phrase") for option in options)
    return len(options) > 2 and topics >= sum(option.kind == "action" for option in options)


def _as_topic(option: Description, phrases: Phrases) -> str:
    if option.kind == "phrase":
        return phrases.example.format(label=option.label)
    return spaced(option.gerund if option.verb else "", option.thing, option.tail)


def _as_action(option: Description, phrases: Phrases) -> Description:
    if option.kind == "action":
        return option
    verb = (
        phrases.find_out
        if option.kind == "clause"
        else phrases.get_help
        if option.is_problem
        else phrases.ask_about
    )
    return Description("action", verb=verb.format(), tail=_as_topic(option, phrases))


def _topics(options: Sequence[Description], phrases: Phrases) -> str:
    texts = [_as_topic(option, phrases) for option in options]
    return (
        _things(options, phrases)
        if _share(options, "kind") and options[0].kind == "topic"
        else phrases.one_of(texts)
    )


def _things(options: Sequence[Description], phrases: Phrases) -> str:
    """The options without their verbs, and with what they all start or end with said once."""
    first = options[0]
    if _share(options, "head") and all(option.modifier and not option.tail for option in options):
        is_one_kind = len({option.determiner for option in options}) == 1
        if is_one_kind and (len(options) > 2 or first.determiner not in ("a", "an")):
            return spaced(
                first.determiner, phrases.one_of([option.modifier for option in options]), first.head
            )
    if _share(options, "tail", "plural") and all(option.head for option in options):
        return spaced(phrases.one_of([option.thing for option in options]), first.tail)
    texts = [spaced(option.thing, option.tail).split() for option in options]
    shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))]
    cuts = [
        at
        for at, word in enumerate(shared)
        if word in PREPOSITIONS | {"to"} and 0 < at < min(map(len, texts)) - 1
    ]
    is_one_state = (
        len(shared) > 1 and shared[1].endswith(("ed", "ing")) and (len(options) > 2 or not first.head)
    )
    cut = 2 if is_one_state and min(map(len, texts)) > 2 else max(cuts, default=0)
    return phrases.one_of([" ".join(words[cut if at else 0 :]) for at, words in enumerate(texts)])


def _actions(options: Sequence[Description], phrases: Phrases) -> str:
    if len(options) > 2 and _share(options, "thing") and not any(option.tail for option in options):
        return spaced(phrases.one_of([option.verb for option in options]), options[0].thing)
    runs = [list(run) for _, run in groupby(options, key=lambda option: option.verb)]
    is_tangled = len(runs) > 1 and any(" and " in option.text or " or " in option.text for option in options)
    if len(runs) < min(len(options), 3) and all(map(_can_share_a_verb, runs)) and not is_tangled:
        return phrases.one_of([spaced(run[0].verb, _things(run, phrases)) for run in runs])
    texts = [options[0].text, *(_after(before, option) for before, option in pairwise(options))]
    if 1 < len(last := runs[-1]) < len(options) and not last[0].head:
        texts[-len(last) :] = [spaced(last[0].verb, _things(last, phrases))]
    return phrases.one_of(texts)


def _after(before: Description, action: Description) -> str:
    """The action, with a pronoun for what the one before it has just named."""
    if _share([before, action], "thing") and action.determiner in ("the", "your") and not before.tail:
        return _with_pronoun(action)
    preposition, _, place = action.tail.partition(" ")
    if (named := _YOURS.search(before.text)) and named[0] == action.thing:
        return _with_pronoun(action)
    if place.startswith("your ") and before.text.endswith(place) and not place.endswith("s"):
        return spaced(action.verb, action.thing, preposition, "it")
    return action.text


def _can_share_a_verb(run: Sequence[Description]) -> bool:
    """ "Remove an alarm or something from your list" would mislead."""
    return len(run) == 1 or (
        len({one.head == "something" for one in run}) == 1 and all(one.thing or one.tail for one in run)
    )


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
