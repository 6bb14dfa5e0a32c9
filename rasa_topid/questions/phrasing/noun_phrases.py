"""Noun phrases cut down to what is true of a whole intent, with the right determiner."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing import hypernyms
from rasa_topid.questions.phrasing.description import Description, spaced
from rasa_topid.questions.phrasing.sentence import Token, letters
from rasa_topid.questions.phrasing.usage import IntentUsage

NOUN_PHRASE = r"(?:D?[DP]?(?:[JEG#](?:C[JEG])?)*[JN#]*N(?:CJ?N+(?![VZBXMH]))?(?!N))"
PREPOSITIONAL = rf"(?:[IT]{NOUN_PHRASE})"

HEAD_SHARE = 0.25
_MODIFIER_SHARE = 0.4
# "Your" before these means the assistant's own. Before anything else it means the business's.
PERSONAL = english.words(
    "name age old hobby voice accent creator maker boss birthday pet job favorite favourite bot robot human "
    "person real ai make create build program born from work feel like do ask speed"
)
_OF_A_VOICE = english.words("voice accent speed")
_PREMISES = english.words("hours location")
# Nouns for one side of something else: "order status", "transfer fee".
ASPECTS = english.words(
    "status fee charge cost price limit time timing history type option info information detail rate policy "
    "number date balance list issue problem error support method setting duration pressure mode estimate "
    "allowance guide schedule"
)
_ONE_EACH = ASPECTS - {"fee", "charge", "issue", "problem", "error"}
_FAULTS = english.words(
    "issue problem error delay outage dispute slow extra wrong invalid missing stolen lost"
)
_EMPTY_NOUNS = english.words("way thing lot kind sort bit question reason help idea one other")
_EMPTY_MODIFIERS = english.words("many much more other few several charged good left")
_CREATING = english.words(
    "open book order get make create set schedule request add send buy hear start report rent place apply "
    "file submit reserve dispute flip roll write post talk speak chat raise play become give return"
)
_TENDING = english.words(
    "change update reset check modify edit close find redeem track see renew verify upgrade link activate"
)
_ACTIVITY = ("ing", "ance", "ence", "ation", "ival", "ity", "ery")
_UNIQUE = english.words("wrong right same next last current nearest latest best minimum maximum main total")


def noun_phrase(
    tokens: Sequence[Token],
    usage: IntentUsage,
    *,
    verb: str = "",
    state: bool = False,
    share: float = HEAD_SHARE,
) -> Description | None:
    """The phrase as a topic, or None if its head is a detail. `state`: a complaint about it follows."""
    given = next((token.word for token in reversed(tokens) if token.letter in "DP"), "")
    *modifiers, head = (token for token in tokens if token.letter not in "DP")
    if hypernyms.of(head.stem, "noun") == "currency" and verb and head.stem not in usage.named:
        return Description("topic", head="money")
    if not usage.is_typical(head, share=share) or head.stem in _EMPTY_NOUNS - usage.named:
        return None
    kept = [
        token
        for token in modifiers
        if usage.is_typical(token, share=_MODIFIER_SHARE)
        and token.word not in _EMPTY_MODIFIERS
        and (
            token.stem in usage.named
            or token.letter != "N"
            or not lexicon.is_plural(token.word)
            or token.word.endswith("ings")
        )
        and f"un{token.stem}" != verb
    ]
    is_coordinated = "C" in letters(modifiers)
    if is_coordinated and len(kept) < len(modifiers):
        return None
    modifier, _, noun = usage.spell([*kept, head]).rpartition(" ")
    phrase = Description("topic", modifier=modifier, head=noun, plural=lexicon.is_plural(head.word))
    if "NC" in letters(modifiers) and given not in ("my", "our") and head.word not in english.ONE_OF_A_KIND:
        return phrase
    state = state or any(token.letter == "E" or token.word == "pending" for token in kept)
    state = state or (not verb and any(token.word in _FAULTS for token in (*kept, head)))
    determiner = _determiner(given, kept, head, usage, verb=verb.partition(" ")[0], state=state)
    return determined(replace(phrase, is_problem=state), determiner)


def in_general(topic: Description) -> Description:
    """ "Side effects", not "a side effect": a topic that is no complaint is about all of its kind."""
    if topic.determiner not in ("a", "an") or topic.tail or topic.is_problem:
        return topic
    if (
        not (topic.modifier + topic.head).replace(" ", "").replace("-", "").isalpha()
        or not topic.head.islower()
    ):
        return replace(topic, determiner="the" if topic.modifier else "")
    return replace(topic, determiner="", head=lexicon.plural(topic.head), plural=True)


def determined(phrase: Description, determiner: str) -> Description:
    if determiner in ("a", "an"):
        determiner = english.indefinite_article(spaced(phrase.modifier, phrase.head))
    return replace(phrase, determiner=determiner)


def _determiner(
    given: str, modifiers: Sequence[Token], head: Token, usage: IntentUsage, *, verb: str, state: bool
) -> str:
    """By the examples' vote where they have one, and otherwise by what the noun and the verb are."""
    own = usage.determiners(head.word)
    votes = own if own.total() - own[""] >= 2 else usage.bot.determiners(head.word)
    marked = votes["the"] + votes["my"] + votes["a"]
    usual = max(("the", "my", "a"), key=lambda determiner: votes[determiner]) if marked else ""
    is_unique = votes["the"] >= max(3, 0.7 * marked)
    uncounted = lexicon.is_plural(head.word) or english.is_mass(head.word)
    is_theirs = (usual == "my" and 4 * votes["my"] > votes[""]) or (given in ("my", "our") and usual != "a")
    is_addressed = own["your"] > own["my"] + own["a"] or (head.stem in _OF_A_VOICE and not usage.count("my"))
    if not (verb or given):
        # What is "my card" elsewhere in the bot need not be theirs here.
        is_theirs = (
            usage.share("my") >= 0.5
            if head.stem in _ONE_EACH - {"limit"}
            else is_theirs and usage.share("my") >= 0.2
        )
        is_theirs = (
            is_theirs
            or own["my"] >= max(2, own["a"], own["the"])
            or (usual == "my" and len(usage.examples) < 8)
        )
    if head.word in ("history", "balance") and given != "the" and not state:
        return "your"
    if head.word == "mode" and modifiers:
        return ""
    if head.stem in PERSONAL and (given == "your" or (not given and is_addressed)):
        return "my"
    is_ours = own["your"] > own["my"] + own["a"] + own["the"] or (
        head.word in _PREMISES and not usage.count("my")
    )
    if is_ours and not (verb or state or given in ("my", "our")):
        return "our"
    if verb == "find" and own["a"] > own["my"] and not uncounted:
        return "a"
    if head.word in english.ONE_OF_A_KIND and not (modifiers and "C" not in letters(modifiers)):
        return "the"
    if (
        english.is_mass(head.word)
        and (verb in _CREATING or head.word in ("money", "cash"))
        and given != "the"
    ):
        return ""
    if (
        verb in _TENDING
        and not (usage.bot.determiners(head.word)["my"] or usage.count("my") or given in ("my", "our"))
        and len(usage.examples) > 5
    ):
        return "" if uncounted and verb == "find" else "a" if verb == "find" else "the"
    if modifiers and modifiers[0].letter == "G" and uncounted and not (verb or given):
        return ""
    if modifiers and modifiers[0].word in _UNIQUE:
        is_theirs = is_theirs or (modifiers[0].word in ("last", "next") and usage.share("my") >= 0.5)
        return "your" if is_theirs and modifiers[0].word != "wrong" else "the"
    if not lexicon.readings(head.stem) and votes[""] >= marked and not votes["my"] and verb not in _CREATING:
        return "a" if state and "-" in head.word else ""
    if state or (verb in _CREATING and given not in ("my", "our", "the")):
        return "" if uncounted else "the" if is_unique and not state else "a"
    if is_theirs or (verb in _TENDING and not is_unique and (votes["my"] or head.stem not in ASPECTS)):
        return "your"
    if modifiers and head.stem in _ONE_EACH and not uncounted:
        owner = usage.determiners(modifiers[-1].word)
        return "your" if 2 * owner["my"] > owner.total() else "" if head.word.endswith("ing") else "the"
    if uncounted or (head.word.endswith(_ACTIVITY) and own["a"] < 2 and not verb):
        return "the" if usual == "the" and (verb or (not modifiers and votes["the"] > votes[""])) else ""
    return "the" if is_unique or (usual != "a" and (head.stem in _ONE_EACH or bool(verb and usual))) else "a"


def prepositional_phrases(tokens: Sequence[Token], usage: IntentUsage, *, after: str = "") -> list[str]:
    """The leading prepositional phrases, up to the first that holds a detail or repeats a word of `after`."""
    phrases: list[str] = []
    for match in re.finditer(PREPOSITIONAL, letters(tokens)):
        preposition, *rest = tokens[match.start() : match.end()]
        phrase = noun_phrase(rest, usage, share=_MODIFIER_SHARE)
        if (
            phrase is None
            or phrase.head in spaced(after, *phrases).split()
            or rest[-1].stem in english.TIME_NOUNS
        ):
            break
        if preposition.word == "of" and len(rest) == 1 and phrase.determiner in ("a", "an", "the"):
            break
        if rest[0].letter not in "DP":
            phrase = _without_a_determiner(preposition.word, phrase)
        phrases.append(spaced(preposition.word, phrase.thing))
    return phrases


def _without_a_determiner(preposition: str, phrase: Description) -> Description:
    """Where none was typed, one may be idiom ("by card") or haste ("after bank transfer")."""
    if preposition == "by" and "person" in hypernyms.of(phrase.head, "noun"):
        return determined(phrase, "the")
    if preposition in ("by", "per", "of") or phrase.head == "home":
        return determined(phrase, "")
    if phrase.plural and preposition == "in":
        return determined(phrase, "")
    if preposition in ("after", "for") and not (phrase.plural or english.is_mass(phrase.head)):
        return determined(phrase, "a")
    return phrase
