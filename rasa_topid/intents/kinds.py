"""What kind each of a bot's intents is, from how its examples read and from Rasa's naming customs."""

import re
from collections import defaultdict
from dataclasses import dataclass

from rasa_topid.heads import Answer, Safety, Stance
from rasa_topid.intents.examples import Example, base_intent, name_as_text
from rasa_topid.intents.model import IntentModel

_OUT_OF_SCOPE = re.compile(r"out ?of ?(scope|domain)( .*)?|oos|off ?topic|(nlu )?fallback")
_SMALL_TALK = re.compile(r"(chit ?chat|small ?talk)( .*)?|inform|enter data|affirm|deny|greet|goodbye")
_MOST = 0.5
_SOME = 0.25
"""An intent for emergencies also has milder examples."""


@dataclass(frozen=True)
class Kind:
    changes_something: bool
    """Its examples ask for an action, so running it by mistake costs much."""
    is_out_of_scope: bool
    is_small_talk: bool
    is_value: bool
    """Its examples are bare values, such as names or dates."""
    is_yes: bool
    is_no: bool
    is_for_crisis: bool

    @property
    def is_request(self) -> bool:
        """Whether it makes sense as an option in a question."""
        return not (self.is_out_of_scope or self.is_small_talk or self.is_value or self.is_yes or self.is_no)


def kinds_of(model: IntentModel) -> dict[str, Kind]:
    own = defaultdict(list)
    for example in model.examples:
        own[example.intent].append(example)
    kinds = {}
    index = model.index
    for intent, stances, answers, safety in zip(
        model.intents, index.stances, index.answers, index.safety, strict=True
    ):
        name = name_as_text(base_intent(intent))
        is_small_talk = bool(
            _SMALL_TALK.fullmatch(name) or max(stances[Stance.CHATS], answers[Answer.NEVER_MIND]) > _MOST
        )
        # "Stop the music" and "do it now" read as a no and a yes, but they ask for something.
        may_answer = stances[Stance.ASKS_FOR] < _MOST
        kinds[intent] = Kind(
            changes_something=bool(stances[Stance.ASKS_FOR] > _MOST) and not is_small_talk,
            is_out_of_scope=bool(_OUT_OF_SCOPE.fullmatch(name)),
            is_small_talk=is_small_talk,
            is_value=_gives_values(
                name, own[intent], asks=stances[Stance.ASKS_FOR] + stances[Stance.ASKS_ABOUT]
            ),
            is_yes=name == "affirm" or bool(may_answer and answers[Answer.YES] > _MOST),
            is_no=name == "deny" or bool(may_answer and answers[Answer.NO] > _MOST),
            is_for_crisis=bool(safety[Safety.CRISIS] > _SOME),
        )
    return kinds


def _gives_values(name: str, examples: list[Example], *, asks: float) -> bool:
    """`inform_city` gives a value, but `inform_lost_card` makes a request."""
    most = _MOST * len(examples)
    if name.startswith("inform "):
        return bool(asks < _MOST) or sum(bool(example.entities) for example in examples) > most
    return name == "inform" or sum(map(_is_bare_value, examples)) > most


def _is_bare_value(example: Example) -> bool:
    """Whether the example has no word of three letters outside its entities, as "it is [Sam]" has none."""
    return bool(example.entities or re.search(r"\d", example.text)) and all(
        word[0] == "the" or any(entity.start <= word.start() < entity.end for entity in example.entities)
        for word in re.finditer(r"[^\W\d]{3,}", example.text)
    )
