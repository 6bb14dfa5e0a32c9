"""The public API: fit a bot to its examples, and let it respond to messages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from rasa_topid import storage
from rasa_topid.assessment import Assessor
from rasa_topid.conversation import ConversationOptions, Responder, State, take_next
from rasa_topid.encoder import CustomEncoder, Encoder
from rasa_topid.entities.extractor import EntityExtractor
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example
from rasa_topid.intents.model import IntentModel
from rasa_topid.intents.values import KnownValues
from rasa_topid.judge import Context, Judge, JudgeOptions
from rasa_topid.message import Analyser, Message
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.questions.language import check_language
from rasa_topid.questions.question import Option
from rasa_topid.questions.writer import QuestionWriter
from rasa_topid.request import EntityData, Request

CUSTOM_ENCODER = "sentence_encoder"
"""The folder for the builder's own sentence encoder."""
_FILE = "clarifier.npz"
_VERSION = 1
_ANNOTATION = re.compile(r"\[([^\]]+)\]\((\w+)\)")


class _FitOptions(JudgeOptions, ConversationOptions):
    translator: str | None = None


@dataclass(frozen=True)
class Turn:
    """What to do about one message: serve `requests` in order, then send `say`, and keep `state`."""

    requests: list[Request]
    """Each has an `intent`, its own `text` and its `entities`."""
    say: str
    """A question, a refusal or the like. It is empty if the requests are all there is."""
    options: list[Option]
    """The `intent` and `label` of each option of the question that is now open."""
    buttons: list[dict[str, str]]
    """The `title` and `payload` of each button to show with `say`. Pass a payload back as the next text."""
    declined: list[Request]
    """What the bot does not serve, each with its `text` and `reason`. `say` tells the user so."""
    state: dict[str, Any]
    """Plain JSON, for the next call of `respond`. It may hold the user's words."""


@dataclass(frozen=True, eq=False)
class Clarifier:
    """Finds the intents of a message, asks when it is vague, and names what the bot cannot do.

    Get one from `fit` or `load`. It remembers nothing between calls, so one object serves all
    conversations and threads.
    """

    judge: Judge
    writer: QuestionWriter
    wording: ConversationOptions
    extractor: EntityExtractor | None = None
    twins: Mapping[str, str] = field(default_factory=dict)
    """Intents that lead to the same flow share a value, and need no question between them."""

    @classmethod
    def fit(
        cls,
        examples: Mapping[str, Iterable[str]] | Iterable[Example],
        *,
        values: KnownValues | None = None,
        analyser: Analyser | None = None,
        **options: Any,
    ) -> "Clarifier":
        """Learn a bot's intents. The same examples give the same bot.

        Args:
            examples: Each intent's texts, or `Example`s. In a text, `[Paris](city)` marks an entity.
            values: Lookup tables, synonyms and regular expressions for entities.
            analyser: Another encoder or open-intent model than the ones that come with the package.
            options: Those of `AmbiguityDetector`, such as `always_confirm` and `max_ask_rate`, and of
                `ClarificationPolicy`, such as `labels`, `phrases`, `handoff_intent` and `crisis_intent`.

        Raises:
            TopidError: If an example or an option is not valid.
        """
        checked = _FitOptions.read(options, owner="Clarifier.fit")
        judging, wording = checked.part(JudgeOptions), checked.part(ConversationOptions)
        listed = _read_examples(examples)
        intents = sorted({example.intent for example in listed})
        wording.check(intents)
        wording.check_routes(intents, "handoff_intent", "crisis_intent")
        analyser, values = analyser or Analyser.default(), values or KnownValues()
        check_language(listed, custom_encoder=isinstance(analyser.encoder, CustomEncoder), wording=wording)
        judge = Judge.fit(IntentModel.fit(listed, analyser, values), judging)
        writer = QuestionWriter.fit(listed, analyser, translator=checked.translator)
        return cls(judge, writer, wording, EntityExtractor.fit(listed, analyser, values))

    def respond(
        self, text: str, state: Mapping[str, Any] | None = None, *, entities: Sequence[EntityData] = ()
    ) -> Turn:
        """Take one turn of a conversation. The same text and state always give the same turn.

        Args:
            text: What the user wrote, or the payload of the button that they clicked.
            state: The `state` of the conversation's last turn, or None to begin one. It is not changed.
            entities: More entities of the text, from your own extractor. Each is a dict with `entity`,
                `value`, `start` and `end`.

        Raises:
            TopidError: If `text` is no string, or `state` is not what a turn gave.
        """
        if not isinstance(text, str):
            raise TopidError(f"The message is of type {type(text).__name__}. Pass its text as a string.")
        if not all(isinstance(e, dict) and e.keys() >= {"entity", "value", "start", "end"} for e in entities):
            raise TopidError("Each entity is a dict, and needs the keys entity, value, start and end.")
        now = State.from_dict(state) if state else State()
        now = replace(now, messages=now.messages + 1)
        request = replace(self._assess(text, entities, now), source=now.messages)

        responder = self.responder
        served, steps = [], []
        while True:
            step = responder.respond(request, now)
            steps.append(step)
            if step.kind == "run":
                served.append(request)
            now = step.state
            if now.question or not now.waiting:
                break
            request, now = take_next(now)

        said = [step.say for step in steps if step.say]
        if now.has_lapsed and not now.question and all(step.kind != "crisis" for step in steps):
            said.append(self.wording.phrases.request_again.format())
            now = replace(now, has_lapsed=False)
        return Turn(
            requests=[replace(request, message=None) for request in served],
            say=" ".join(said),
            options=list(now.question.question.options) if now.question else [],
            buttons=list(step.buttons),
            declined=[replace(request, message=None) for step in steps for request in step.declined],
            state=now.to_dict(),
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the whole bot, with the encoder's weights, to a folder. It is made if need be."""
        folder = Path(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # This file goes last, so that a save that was cut short is never loaded as a mix of two bots.
            (folder / _FILE).unlink(missing_ok=True)
            encoder = self.analyser.encoder
            for part in (encoder, self.analyser.open_intents, self.judge.model, self.judge, self.writer):
                part.save(folder)
            if self.extractor:
                self.extractor.save(folder)
            if isinstance(encoder, CustomEncoder):
                encoder.save_model(folder / CUSTOM_ENCODER)
            data = {
                "wording": self.wording.part(ConversationOptions).dict(exclude_unset=True),
                "twins": dict(self.twins),
                "has_extractor": self.extractor is not None,
                "has_custom_encoder": isinstance(encoder, CustomEncoder),
            }
            storage.save(folder / _FILE, version=_VERSION, data=data)
        except OSError as error:
            raise TopidError(f"The bot cannot be saved in {folder}: {error.strerror}.") from error

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Clarifier":
        """The bot that `save` wrote. Its folder may go afterwards."""
        folder = Path(folder)
        if not (folder / _FILE).is_file():
            raise TopidError(f"{folder} holds no bot. Give a folder that `Clarifier.save` wrote.")
        data, _ = storage.load(folder / _FILE, version=_VERSION)
        encoder = Encoder.load(folder)
        if data["has_custom_encoder"]:
            encoder = CustomEncoder(encoder, str(folder / CUSTOM_ENCODER))
        model = IntentModel.load(folder, Analyser(encoder, OpenIntentModel.load(folder)))
        return cls(
            Judge.load(folder, model),
            QuestionWriter.load(folder),
            ConversationOptions.read(data["wording"], owner="The saved bot"),
            EntityExtractor.load(folder) if data["has_extractor"] else None,
            data["twins"],
        )

    @property
    def analyser(self) -> Analyser:
        return self.judge.model.analyser

    @property
    def examples(self) -> Sequence[Example]:
        return self.judge.model.examples

    @property
    def assessor(self) -> Assessor:
        return Assessor(self.judge, self.writer, self.wording)

    @property
    def responder(self) -> Responder:
        return Responder(self.assessor, self.wording)

    def find_entities(self, message: Message) -> list[EntityData]:
        return [entity.to_dict() for entity in self.extractor.extract(message)] if self.extractor else []

    def _assess(self, text: str, entities: Sequence[EntityData], state: State) -> Request:
        if request := self.assessor.unread(text):
            return request
        message = self.analyser.analyse(text)
        context = Context(previous=state.previous, twins=self.twins)
        return self.assessor.assess(message, [*self.find_entities(message), *entities], context)


def _read_examples(examples: Mapping[str, Iterable[str]] | Iterable[Example]) -> list[Example]:
    shape = 'Pass each intent with a list of its texts, as in {"greet": ["hi", "hello"]}.'
    if isinstance(examples, Mapping):
        listed = []
        for intent, given in examples.items():
            texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
            if not (isinstance(intent, str) and texts and all(isinstance(text, str) for text in texts)):
                raise TopidError(f"The intent {intent!r} has no list of texts. {shape}")
            listed += [_annotated(text, intent) for text in texts]
    else:
        listed = list(examples) if isinstance(examples, Iterable) else []
    if not listed or not all(isinstance(example, Example) for example in listed):
        raise TopidError(f"There are no examples to learn from. {shape}")
    for example in listed:
        if not example.text.strip():
            raise TopidError(f"The intent '{example.intent}' has an empty example. Remove it.")
    return listed


def _annotated(marked: str, intent: str) -> Example:
    entities = []
    for match in _ANNOTATION.finditer(marked):
        start = len(_ANNOTATION.sub(r"\1", marked[: match.start()]))
        entities.append(Entity(match[2], start, start + len(match[1])))
    return Example(_ANNOTATION.sub(r"\1", marked), intent, tuple(entities))
