"""Signs that a reply which mentions an option does not consent to it. A flow may be hard to undo."""

import re
from collections.abc import Sequence

from rasa_topid.clarify.phrasing import english
from rasa_topid.clarify.question import Option
from rasa_topid.clarify.reply_words import is_content, split_words, stem

_REFUSING = english.words("dont never not wouldnt")
_NEGATIVE = _REFUSING | english.words("no cant cannot wont isnt wasnt arent doesnt didnt hasnt havent")
_SEEN_THROUGH = english.words("say said want need mean think")
_QUESTION_WORDS = english.words("what whats why how when where which who")
_HESITATING = _QUESTION_WORDS | english.words("but wait though tho unless if")
# These may only acknowledge: "ok, I'll keep it".
_WEAK_YES = english.words("ok okay k alright all right sure y")
_STARTS_A_DETAIL = english.PREPOSITIONS | english.words("to the a an my our")
_ASKS_WHAT_IT_IS = re.compile(
    r"(?:whats|what is|what are|what does|tell me(?: more)? about|explain) (?!my |the |your )(.+?)(?: mean)?"
)


def refuses(reply: str, option: Option) -> bool:
    """ "Don't close it", to "Close your account"."""
    words, label = split_words(reply), split_words(option.label)
    if not _NEGATIVE.isdisjoint(label):
        return False
    governed = (
        next((word for word in words[at + 1 :] if word not in _SEEN_THROUGH and word not in ("to", "it")), "")
        for at, word in enumerate(words)
        if word in _REFUSING
    )
    return any(stem(word) == stem(label[0]) for word in governed) if label else False


def asks_what_it_is(reply: str, option: Option) -> bool:
    """ "What's a checking account?" """
    match = _ASKS_WHAT_IT_IS.fullmatch(" ".join(filter(str.isalnum, split_words(reply))))
    label = set(map(stem, split_words(option.label)))
    return bool(match and {stem(word) for word in match[1].split() if is_content(word)} <= label)


def confirms(reply: str, option: Option, *, after_yes: Sequence[str] | None) -> bool:
    """Whether the reply is a plain consent. `after_yes` holds its own words, if it opens with a yes."""
    words, label = split_words(reply), split_words(option.label)
    strangers = set(words) - set(label)
    is_negative = _NEGATIVE.isdisjoint(label) and not _NEGATIVE.isdisjoint(strangers)
    if is_negative or not _HESITATING.isdisjoint(strangers) or any("?" in word for word in words):
        return False
    if after_yes is not None:
        is_detail = not after_yes or after_yes[0] in _STARTS_A_DETAIL or not after_yes[0].isalpha()
        if is_detail or words[0] not in _WEAK_YES:
            return True
    said = {stem(word) for word in words if is_content(word)}
    own = [stem(word) for word in label if is_content(word)]
    return bool(said and own) and (own[0] in said or len(said & set(own)) > len(said) / 2)
