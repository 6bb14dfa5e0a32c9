"""The words of a reply and of the options' labels, in the form in which they are compared."""

import re
import unicodedata
from collections.abc import Sequence

from rasa_topid.channels.slack_text import plain_text
from rasa_topid.clarify.phrasing.english import CLOSED_CLASSES, PARTICLES
from rasa_topid.clarify.question import Option
from rasa_topid.encoder import tidy

TOKEN = re.compile(
    r"[$€£]?\d+(?:[.,:]\d+)+|[$€£]\d+|\w+(?:'\w+)*|[,.;:!?…—–、。，]+|(?<= )-(?= )|[&👍👎✅❌]"
)
_ADDRESS = re.compile(r"@\w|://")
_NUMBERS = re.compile("[1-4](?:[ ,+]+[1-4])+")
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_STARTS_A_REQUEST = re.compile(
    r"(?:how|what|whats|when|where|why|who|which|can|could|do|does|is|are|will|please|tell|show)\b"
    r"|(?:i|id) (?:want|need|like|would)\b"
)


def readable(reply: str) -> str:
    """The reply without markup, which Rasa's stock Slack connector passes on, and without addresses."""
    text = " ".join(word for word in plain_text(tidy(reply)).split() if not _ADDRESS.search(word))
    return re.sub("[ ,+]+", " & ", text) if _NUMBERS.fullmatch(text) else text


def fold(word: str) -> str:
    """The word without what people leave out or add in haste: case, accents, apostrophes, "yesss"."""
    letters = (c for c in unicodedata.normalize("NFKD", word.casefold()) if not "\u0300" <= c <= "\u036f")
    return _STRETCHED.sub(r"\1", "".join(letters).replace("'", ""))


def split_words(text: str) -> list[str]:
    return [fold(token) for token in TOKEN.findall(tidy(text))]


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def is_content(word: str) -> bool:
    return word.isalnum() and word not in CLOSED_CLASSES


def starts_a_request(text: str) -> bool:
    return bool(_STARTS_A_REQUEST.match(" ".join(split_words(text))))


def telling_words(options: Sequence[Option]) -> list[set[str]]:
    """For each option, the words of its label that some other label lacks."""
    labels = [
        # The second word may be a verb's particle: "Turn on".
        {word for at, word in enumerate(words) if is_content(word) or (at == 1 and word in PARTICLES)}
        for words in (split_words(option.label) for option in options)
    ]
    shared = (
        set.intersection(*({stem(word) for word in label} for label in labels)) if len(labels) > 1 else set()
    )
    return [{word for word in label if stem(word) not in shared} for label in labels]
