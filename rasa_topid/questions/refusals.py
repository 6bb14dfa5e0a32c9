"""Tells the customer what the bot will not do. It names a request only in words that are safe to say back."""

from collections.abc import Iterable
from dataclasses import replace

from rasa_topid import english, lexicon
from rasa_topid.heads import Safety
from rasa_topid.judge import Verdict
from rasa_topid.message import Message
from rasa_topid.open_intents.model import OpenIntent
from rasa_topid.questions.describing import THE_BOTS_VERBS, is_action
from rasa_topid.questions.proofreading import is_plain
from rasa_topid.questions.question import Question
from rasa_topid.questions.sentence import THING, Sentence, Token
from rasa_topid.questions.vocabulary import is_capitalised, keys_of
from rasa_topid.questions.wording import Phrases, Wording

_MOST_NAMED = 3
_MOST_WORDS = 8
_LEAST_CONFIDENCE = 0.3
"""To name no request is better than to name one that was not made."""
_LEAST_HARMLESS = 0.9
"""A message that is too harmless for the crisis line may still be too doubtful to echo."""
_MOST_VAGUE = 0.5

_WISHES = english.words("want need like")
_FOR_THE_CUSTOMER = {"show": "see", "give": "get", "send": "get", "tell": "with"}
"""What "show me" and its like are, from the customer's side."""
_LOOSE_VERBS = english.words("change manage fix sort update check do make use handle")
_SECRETS = english.words("password passcode pin code")


def refusal(verdict: Verdict, wording: Wording, *, is_part: bool = False) -> str:
    """The words for a decline. `is_part` is for a message of which the rest will be served."""
    phrases = wording.phrases
    if verdict.reason in (None, "unmet") or (is_part and verdict.reason == "no_request"):
        requests = _requests(verdict.clause.message, verdict.unmet)
        named, unnamed = ("unmet_part", "unmet_part_unnamed") if is_part else ("unmet", "unmet_unnamed")
        return _naming(requests, phrases, named, unnamed) or str(getattr(phrases, unnamed).format())
    return str(getattr(phrases, verdict.reason).format())


def after_neither(message: Message, question: Question, wording: Wording) -> str:
    """The words for when no option was what `message` meant.

    "Open an account" is never denied after "savings or checking?": the bot does open accounts. So a request
    is named only if it says something definite that no option did.
    """
    offered = keys_of(" ".join([question.text, *(option.label for option in question.options)]))
    new = [
        intent
        for intent in message.whole.open_intents
        if message.vagueness < _MOST_VAGUE
        and keys_of(intent.object + f" {intent.action}" * (intent.action.lower() not in _LOOSE_VERBS))
        - offered
    ]
    named = _naming(_requests(message, new), wording.phrases, "unmet", "unmet_unnamed")
    return named or wording.phrases.rephrase.format()


def _naming(requests: list[str], phrases: Phrases, named: str, unnamed: str) -> str | None:
    # A builder who translated the plain phrase alone must not get an English one.
    if not requests or (unnamed in phrases.__fields_set__ and named not in phrases.__fields_set__):
        return None
    return str(getattr(phrases, named).format(requests=phrases.one_of(requests[:_MOST_NAMED])))


def _requests(message: Message, intents: Iterable[OpenIntent]) -> list[str]:
    """Each request that can follow "I can't help you"."""
    likely = [intent for intent in intents if intent.confidence >= _LEAST_CONFIDENCE]
    if not likely or message.safety_chances[Safety.HARMLESS] < _LEAST_HARMLESS:
        return []
    sentence = Sentence.read(message)
    if is_capitalised(message.text):
        sentence = Sentence(
            tuple(replace(one, text=english.SPELLINGS.get(one.lower, one.lower)) for one in sentence.tokens)
        )
    return list(dict.fromkeys(filter(None, (_request(sentence, intent) for intent in likely))))


def _request(sentence: Sentence, intent: OpenIntent) -> str | None:
    """The customer's own words from the action to the end of its object, if they are whole and plain."""
    places = [
        place
        for place, token in enumerate(sentence.tokens)
        if intent.action_span[0] <= token.span[0] < intent.object_span[1]
    ]
    if not 1 < len(places) <= _MOST_WORDS:
        return None
    verb, rest, following = (
        sentence.tokens[places[0]],
        sentence[places[1] : places[-1] + 1],
        sentence[places[-1] + 1 :],
    )
    action = lexicon.readings(verb.lower).get("VERB", verb.lower)
    if not lexicon.is_base_verb(action) or _is_cut_short(following) or not _is_safe(rest):
        return None
    if rest.shape[0] == "m":
        action, rest = _FOR_THE_CUSTOMER.get(action, action), rest[1:]
        is_whole = rest.has_shape(THING) and action not in THE_BOTS_VERBS
    elif action in _WISHES:
        action, is_whole = "get", rest.has_shape(THING)
    else:
        is_whole = is_action(Sentence((Token(action, "V"), *rest.tokens))) and action not in THE_BOTS_VERBS
        is_whole &= action not in english.NEED_MORE_THAN_AN_OBJECT or rest.shape[0] == "U"
    return f"{action} {rest.turned}" if is_whole else None


def _is_cut_short(following: Sentence) -> bool:
    """Whether the next word is part of the request: "turn the heating" "off", "get a copy" "of my bill"."""
    if not following.tokens:
        return False
    word = following.tokens[0]
    is_last_particle = word.lower in english.PARTICLES and following.shape[1:2] not in tuple("DPANLK9")
    return word.lower not in english.DATES and (word.tag in "ANLK" or word.lower == "of" or is_last_particle)


def _is_safe(words: Sentence) -> bool:
    """No slip, number or secret, and no mention, link or markup, is ever echoed."""
    has_secret = any(token.lower in _SECRETS for token in words.tokens[:-1])
    are_spelt = all(token.is_known or token.text[0].isupper() for token in words.tokens)
    return is_plain(words) and are_spelt and not has_secret and "9" not in words.shape
