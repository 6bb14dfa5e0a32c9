"""Noun phrases cut down to what is true of a whole intent, with the right determiner."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rasa_topid.clarify.phrasing import english, lexicon
from rasa_topid.clarify.phrasing.description import Description, spaced
from rasa_topid.clarify.phrasing.sentence import Token, letters
from rasa_topid.clarify.phrasing.usage import IntentUsage

NOUN_PHRASE = r"(?:D?[DP]?(?:[JEG#](?:C[JEG])?)*[JN#]*N(?:CJ?N+(?![VZBXMH]))?(?!N))"
PREPOSITIONAL = rf"(?:[IT]{NOUN_PHRASE})"

HEAD_SHARE = 0.2
_MODIFIER_SHARE = 0.4
# "Your" before these means the assistant's own. Before anything else it means the business's.
PERSONAL = english.words(
    "name age old hobby voice accent creator maker boss birthday pet job favorite favourite bot robot human "
    "person real ai make create build program born from work feel like do"
)
_EMPTY_NOUNS = english.words("way thing lot kind sort bit question reason help idea one problem issue")
_CREATING = english.words(
    "open book order get make create set schedule request add send buy hear start report rent place apply "
    "file submit reserve dispute flip roll write post find talk speak chat raise"
)
_ACTIVITY = ("ing", "ance", "ence", "ation", "ival", "ility", "ity")
_UNIQUE = english.words("wrong right same next last current nearest latest best minimum maximum main total")


def noun_phrase(
    tokens: Sequence[Token], usage: IntentUsage, *, verb: str = "", state: bool = False
) -> Description | None:
    """The phrase as a topic, or None if its head is a detail. `state`: a complaint about it follows."""
    given = next((token.word for token in reversed(tokens) if token.letter in "DP"), "")
    *modifiers, head = (token for token in tokens if token.letter not in "DP")
    if not usage.is_typical(head, share=HEAD_SHARE):
        return None
    if head.stem in _EMPTY_NOUNS and head.stem not in usage.named:
        return None
    kept = [token for token in modifiers if usage.is_typical(token, share=_MODIFIER_SHARE)]
    if len(kept) < len(modifiers) and "C" in letters(modifiers):
        kept = [token for token in kept if token.letter != "C"][-1:] if modifiers[-1].letter != "C" else []
    # Inside one option, "or" would read as the start of the next.
    modifier = usage.spell(kept).replace(" or ", "/").removesuffix(" or")
    noun = usage.spell([head])
    if kept and kept[-1].word == "or":
        modifier, noun = usage.spell(kept[:-2]), f"{usage.spell(kept[-2:-1])}/{noun}"
    phrase = Description("topic", modifier=modifier, head=noun, plural=lexicon.is_plural(head.word))
    state = state or any(token.letter == "E" or token.word == "pending" for token in kept)
    return determined(phrase, _determiner(given, kept, head, usage, verb=verb, state=state))


def determined(phrase: Description, determiner: str) -> Description:
    if determiner in ("a", "an"):
        determiner = english.indefinite_article(spaced(phrase.modifier, phrase.head))
    return replace(phrase, determiner=determiner)


def _determiner(
    given: str, modifiers: Sequence[Token], head: Token, usage: IntentUsage, *, verb: str, state: bool
) -> str:
    votes: Counter[str] = usage.determiners(head.word) or usage.bot.determiners(head.word)
    uncounted = lexicon.is_plural(head.word) or english.is_mass(head.word)
    if head.stem in PERSONAL and (given == "your" or (not given and votes["your"] > votes["my"])):
        return "my"
    if state or (verb.partition(" ")[0] in _CREATING and given not in ("my", "our", "the")):
        if not uncounted:
            return "a"
        if state or 2 * votes["my"] <= votes.total():
            return ""
    if modifiers and modifiers[0].word in _UNIQUE:
        return "your" if votes["my"] > votes["the"] else "the"
    usual = max(("the", "my", "a", ""), key=lambda determiner: votes[determiner])
    if usual == "my" or (given in ("my", "our") and usual != "a"):
        return "your"
    if uncounted or head.word.endswith("ing") or (head.word.endswith(_ACTIVITY) and votes["a"] == 0):
        return "the" if usual == "the" and votes["the"] and not modifiers else ""
    if not lexicon.readings(head.word) and not votes["a"] + votes["the"] + votes["my"]:
        return ""
    return "a" if usual == "a" or (verb and not votes["the"]) else "the"


def prepositional_phrases(tokens: Sequence[Token], usage: IntentUsage) -> list[str]:
    """The leading prepositional phrases, up to the first that holds a detail."""
    phrases = []
    for match in re.finditer(PREPOSITIONAL, letters(tokens)):
        preposition, *rest = tokens[match.start() : match.end()]
        phrase = noun_phrase(rest, usage)
        if phrase is None:
            break
        is_bare = rest[0].letter not in "DP"
        if is_bare and (preposition.word in ("by", "per") or (preposition.word == "of" and _is_open(rest))):
            phrase = replace(phrase, determiner="")
        elif is_bare and phrase.determiner in ("the", "your") and preposition.word in ("after", "for"):
            phrase = determined(phrase, "" if phrase.plural or english.is_mass(phrase.head) else "a")
        phrases.append(spaced(preposition.word, phrase.thing))
    return phrases


def _is_open(tokens: Sequence[Token]) -> bool:
    return lexicon.is_plural(tokens[-1].word) or english.is_mass(tokens[-1].word)
