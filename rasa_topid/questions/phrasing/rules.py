"""SynQG-style rules for requests: commands and wishes, problem reports and fragments.

Questions have their own rules, in `clauses`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing.clauses import embedded_questions
from rasa_topid.questions.phrasing.description import Description, spaced
from rasa_topid.questions.phrasing.noun_phrases import (
    NOUN_PHRASE,
    PREPOSITIONAL,
    determined,
    noun_phrase,
    prepositional_phrases,
)
from rasa_topid.questions.phrasing.sentence import Clause, letters
from rasa_topid.questions.phrasing.usage import IntentUsage

_ACTION = re.compile(
    rf"(?P<verb>VU?)(?P<me>m)?(?P<object>o|{NOUN_PHRASE})?(?P<particle>U)?(?P<tail>{PREPOSITIONAL}*)"
)
_WISH = re.compile(rf"iM?R*(?P<verb>V)(?P<object>{NOUN_PHRASE})(?!T|E)")
_STATE = rf"R*(?P<not>n)?R*B?(?P<state>[EGJV]U?(?:TV)?)(?P<adverb>R)?(?P<tail>{PREPOSITIONAL}*)"
_PROBLEMS = (
    re.compile(rf"(?:^|S)(?P<subject>{NOUN_PHRASE})(?P<of>{PREPOSITIONAL}?)(?P<be>[BXHM]){_STATE}"),
    re.compile(rf"^W(?P<be>[BXHM])(?P<early>n)?(?P<subject>{NOUN_PHRASE})(?P<of>){_STATE}"),
)
_MISHAP = re.compile(rf"iH?R*(?P<verb>E)(?P<object>{NOUN_PHRASE})")
_TOPIC = re.compile(rf"(?P<thing>{NOUN_PHRASE})(?P<tail>{PREPOSITIONAL}*)")

_LEADS_TO_A_REQUEST = re.compile(
    r"(?:^(?:(?:hi|hey|hello|ok|okay) )?(?:(?:can|could|may|will|would) (?:i|you|we) )?"
    r"|\bhow (?:do|can|could|would|should) (?:i|we|you) "
    r"|\b(?:want|need|like|love|wish|how|possible|way|looking|you able|help me|have) to "
    r"|\b(?:help me|please) )(?:please |kindly |just |also )*$"
)
_LIGHT_VERBS = english.words(
    "want need like know help think try let wonder say go explain look remind describe thank ask mean wish "
    "take put keep understand query"
)
# What the bot is asked to do, as the customer's side of it.
_FOR_THE_CUSTOMER = {"tell": "hear", "show": "see", "display": "see", "list": "see", "give": "get"}
_FOR_THE_CUSTOMER |= {"provide": "get", "read": "hear"}
_ADVICE = {"recommend": "recommendations", "suggest": "suggestions"}
_VERB_PREPOSITIONS = english.words("for to with")
_MISHAPS = english.words("lose forget damage break miss")
# "A declined card" is English; "a charged fee" is not.
_ONLY_AFTER_THE_NOUN = english.words("charged received used made paid sent done taken due gone showing")
_DONE_ALONE = english.words("arrived come appeared updated shown cleared changed")
_LASTING = english.words("allowed supported recognised recognized accepted permitted")


def descriptions(clause: Clause, usage: IntentUsage) -> Iterator[Description]:
    """Every description of the intent that the rules find in one clause."""
    for rule in (actions, wishes, problems, mishaps, embedded_questions, topics):
        yield from rule(clause, usage)


def actions(clause: Clause, usage: IntentUsage) -> Iterator[Description]:
    """ "Can you block my card" gives "block your card"."""
    for match in _ACTION.finditer(letters(clause)):
        lead = "".join(f"{token.word} " for token in clause[: match.start()])
        verb, thing, particle, tail = _groups(clause, match, "verb", "object", "particle", "tail")
        if not _LEADS_TO_A_REQUEST.search(lead) or (verb[0].word in _LIGHT_VERBS - usage.named):
            continue
        words = " ".join(token.word for token in (*verb, *particle))
        is_own_deed = words == "give" and not match["me"]
        words = words if is_own_deed else _FOR_THE_CUSTOMER.get(words, "get" if match["me"] else words)
        if not thing and tail and tail[0].word in _VERB_PREPOSITIONS and not match["me"]:
            end = len(re.match(PREPOSITIONAL, letters(tail))[0])  # type: ignore[index]
            words, thing, tail = f"{words} {tail[0].word}", tail[1:end], tail[end:]
        phrase = _object(thing, words, tail, usage)
        if phrase is None or (words == "hear" and phrase.determiner not in ("a", "an")):
            continue
        if words in _ADVICE:
            advice = Description(
                "topic", modifier=phrase.head.removesuffix("s"), head=_ADVICE[words], plural=True
            )
            words, phrase = "get", advice
        is_complete = bool(thing) or (verb[0].stem in usage.named and match.end() == len(clause))
        if words in ("add to", "remove from") and phrase.head:
            words, _, preposition = words.partition(" ")
            phrase = Description(
                "topic", head="something", tail=spaced(preposition, determined(phrase, "your").thing)
            )
            yield _action(words, phrase)
            continue
        for ending in _endings(tail, usage, phrase):
            if phrase.head == "something" and tail and not ending:
                continue
            if is_complete or (ending and verb[0].stem in usage.named):
                yield _action(words, replace(phrase, tail=ending))


def _object(thing: Clause, verb: str, tail: Clause, usage: IntentUsage) -> Description | None:
    """In "add milk to my list", milk is a detail, but the request stands with "something"."""
    if not thing:
        return Description("topic")
    phrase = noun_phrase(thing, usage, verb=verb) if thing[0].letter != "o" else None
    is_moved = verb in ("add", "remove", "delete") and tail and tail[0].word in ("to", "from")
    is_named = thing[0].word == "something" and lexicon.stem(verb) in usage.named
    return phrase or (Description("topic", head="something") if is_moved or is_named else None)


def wishes(clause: Clause, usage: IntentUsage) -> Iterator[Description]:
    """ "I need a new card" gives "get a new card"."""
    for match in _WISH.finditer(letters(clause)):
        verb, thing = _groups(clause, match, "verb", "object")
        is_wanted = verb[0].word in ("want", "need", "like") and thing[0].word in ("a", "an", "another")
        if is_wanted and (phrase := noun_phrase(thing, usage, verb="get")):
            yield _action("get", phrase)


def problems(clause: Clause, usage: IntentUsage) -> Iterator[Description]:
    """ "My card was declined" gives "a declined card"; "it won't work", "a card that isn't working"."""
    for match in filter(None, (pattern.search(letters(clause)) for pattern in _PROBLEMS)):
        subject, of, state, adverb, tail = _groups(clause, match, "subject", "of", "state", "adverb", "tail")
        negated = bool(match["not"] or match.groupdict().get("early"))
        phrase = noun_phrase(subject, usage, state=True)
        if phrase is None or (clause[0].letter == "W" and clause[0].word != "why"):
            continue
        if not usage.is_typical(state[0], share=0.2) or (state[0].letter == "V" and not negated):
            continue
        if letters(clause[match.end() : match.end() + 1]) not in ("", "R", "S", "C", "I", "T"):
            continue
        if adverb and adverb[0].stem in usage.named:
            state += adverb
        phrase = replace(phrase, tail=spaced(*prepositional_phrases(of, usage)))
        for ending in _endings(tail, usage, phrase):
            yield _with_problem(phrase, state, ending, negated=negated)


def _with_problem(thing: Description, state: Clause, ending: str, *, negated: bool) -> Description:
    words = " ".join(token.word for token in state)
    if state[0].letter == "V":
        words = lexicon.inflect(words, "VBG")
    is_adjective = state[0].letter in "EJ" or words in ("pending", "missing")
    if is_adjective and not (negated or ending or len(state) > 1 or words in _ONLY_AFTER_THE_NOUN):
        return _in_state(thing, words)
    if words == "charged" and thing.head in ("fee", "fees") and not negated:
        return Description("topic", tail=spaced("being charged", thing.text, ending))
    if words == "received" and not negated:
        return Description("topic", tail=spaced("receiving", thing.text, ending))
    if negated and words in ("recognised", "recognized"):
        return replace(thing, tail=spaced(thing.tail, "you don't", words[:-1], ending))
    is_unknown = not lexicon.readings(thing.head.lower()) and "-" not in thing.head and not thing.modifier
    if (is_unknown or not thing.determiner) and not thing.plural and state[0].letter != "J":
        thing = determined(thing, "")
        return replace(thing, tail=spaced(thing.tail, "not" * negated, words, ending))
    is_past = state[0].letter == "E" and words not in _LASTING
    verbs = (
        ("has", "have") if negated and words in _DONE_ALONE else ("was", "were") if is_past else ("is", "are")
    )
    return replace(
        thing, tail=spaced(thing.tail, "that", verbs[thing.plural] + "n't" * negated, words, ending)
    )


def mishaps(clause: Clause, usage: IntentUsage) -> Iterator[Description]:
    """ "I forgot my password" gives "a forgotten password"."""
    for match in _MISHAP.finditer(letters(clause)):
        verb, thing = _groups(clause, match, "verb", "object")
        if verb[0].stem in _MISHAPS and (phrase := noun_phrase(thing, usage, state=True)):
            yield _in_state(phrase, lexicon.inflect(verb[0].word, "VBN"))


def topics(clause: Clause, usage: IntentUsage) -> Iterator[Description]:
    """Any noun phrase: "what is the status of my order" gives "the status of your order"."""
    start = 0
    while match := _TOPIC.search(letters(clause), start):
        start = match.end("thing")
        thing, tail = _groups(clause, match, "thing", "tail")
        # Without a determiner, a leading "verbed" or "verbing" is more likely the clause's verb.
        if thing[0].letter in "EG" and match.start() and clause[match.start() - 1].letter not in "IT":
            thing = thing[1:]
        if re.fullmatch(NOUN_PHRASE, letters(thing)) and (phrase := noun_phrase(thing, usage)):
            for ending in _endings(tail, usage, phrase):
                is_bound = ending.startswith("of ") and not phrase.plural
                yield replace(phrase, tail=ending, determiner="the" if is_bound else phrase.determiner)


def _groups(clause: Clause, match: re.Match[str], *names: str) -> list[Clause]:
    return [clause[slice(*match.span(name))] if match[name] else () for name in names]


def _endings(tail: Clause, usage: IntentUsage, thing: Description) -> list[str]:
    """No tail, then each longer run of its typical prepositional phrases."""
    phrases = prepositional_phrases(tail, usage, after=thing.text)
    return [spaced(*phrases[:length]) for length in range(len(phrases) + 1)]


def _action(verb: str, phrase: Description) -> Description:
    return replace(phrase, kind="action", verb=verb, is_problem=False)


def _in_state(phrase: Description, state: str) -> Description:
    if state in phrase.modifier.split():
        return phrase
    return determined(replace(phrase, modifier=spaced(state, phrase.modifier)), phrase.determiner)
