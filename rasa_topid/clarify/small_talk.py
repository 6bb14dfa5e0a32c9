"""Finds the intents that make no sense as an option in a question: greetings, yes and no, bare details."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rasa_topid.clarify.features import DATA
from rasa_topid.clarify.intent_model import IntentModel, name_as_text
from rasa_topid.encoder import Encoder
from rasa_topid.intents.examples import Example

_OUT_OF_SCOPE = re.compile(r"out ?of ?(scope|domain)( .*)?|oos|off ?topic|(nlu )?fallback")
_SMALL_TALK = re.compile(
    r"(chit ?chat|small ?talk)( .*)?|inform|enter data"
    r"|((general|say|user) )?(affirm(ative)?|deny|negate|yes|no|maybe|greet(ings?)?|hello|hi"
    r"|(good ?)?bye|thanks?( ?you)?|praise|dontcare)"
)
# `inform_city` and `mood_great` are small talk, but `inform_lost_card` and `mood_lighting` are requests.
_PERHAPS_SMALL_TALK = re.compile(r"(inform|mood) .*|((general|say|user) )?stop")
_ALIKE, _SOMEWHAT_ALIKE = 0.62, 0.5


def is_out_of_scope(intent: str) -> bool:
    return bool(_OUT_OF_SCOPE.fullmatch(_base_words(intent)))


def find_small_talk(model: IntentModel, examples: Sequence[Example], encoder: Encoder) -> list[str]:
    """The intents that are named like small talk, or most of whose examples are small talk or bare values."""
    phrases = (DATA / "small_talk.txt").read_text(encoding="utf-8").splitlines()
    likeness = model.likeness(encoder.sentences(phrases))
    own = defaultdict(list)
    for example in examples:
        own[example.intent].append(example)
    return [i for i, alike in zip(model.intents, likeness, strict=True) if _is_small_talk(i, own[i], alike)]


def _is_small_talk(intent: str, examples: Sequence[Example], likeness: float) -> bool:
    name, half = _base_words(intent), len(examples) / 2
    if _SMALL_TALK.fullmatch(name) or likeness > _ALIKE or sum(map(_is_bare_value, examples)) > half:
        return True
    gives_details = name.startswith("inform") and sum(bool(example.entities) for example in examples) > half
    return bool(_PERHAPS_SMALL_TALK.fullmatch(name)) and (gives_details or likeness > _SOMEWHAT_ALIKE)


def _base_words(intent: str) -> str:
    return name_as_text(intent.partition("/")[0])


def _is_bare_value(example: Example) -> bool:
    """Whether the example holds no word outside its entities, other than "it's", "to my" and the like."""
    words = re.finditer(r"[^\W\d]{3,}", example.text.lower())
    return bool(example.entities or re.search(r"\d", example.text)) and all(
        word[0] in ("the", "for", "from", "name", "its", "please")
        or any(entity.start <= word.start() < entity.end for entity in example.entities)
        for word in words
    )
