"""The component that decides whether the bot is sure, torn, unsure or lost."""

import logging
from typing import Any

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.shared.core.constants import ACTION_TWO_STAGE_FALLBACK_NAME, REQUESTED_SLOT
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.constants import ENTITIES, INTENT, INTENT_RANKING_KEY, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid import protocol
from rasa_topid.archive import TrainedBot
from rasa_topid.clarify.ambiguity import AmbiguityOptions, Candidate
from rasa_topid.clarify.clarifier import Clarifier
from rasa_topid.clarify.language import check_language
from rasa_topid.dialogue import retrieval
from rasa_topid.dialogue.assessment import Assessor, Context
from rasa_topid.dialogue.history import asks_something
from rasa_topid.encoder import CustomEncoder
from rasa_topid.graph import check_pipeline, clear_errors, trained_bot
from rasa_topid.intents.examples import base_intent, save_examples
from rasa_topid.nlu.classifier import OWN_RANKING
from rasa_topid.nlu.component import WARM_UP, Component, read_examples
from rasa_topid.protocol import FALLBACK_INTENT

logger = logging.getLogger(__name__)


class DetectorOptions(AmbiguityOptions):
    split_requests: bool = True
    observe_only: bool = False
    translator: str | None = None


# `model_from` hands `train` the classifier's output, so that the two share one intent model and Rasa's
# cache knows it. In a pipeline with another classifier, `model` stays None.
@DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True, model_from="SemanticClassifier"
)
class AmbiguityDetector(Component[DetectorOptions]):
    """Sets `clarification`, and renames to `nlu_fallback` the intent of a message that it would not act on.

    It stands last among the classifiers. The classifier's own choice stays next in `intent_ranking`,
    where `rasa test nlu` looks for it.
    """

    options_type = DetectorOptions

    def train(self, training_data: TrainingData, model: Resource | None = None) -> Resource:
        with clear_errors():
            check_pipeline(self._context)
            examples = read_examples(training_data, owner="AmbiguityDetector")
            resource = self._trained()
            bot = trained_bot(self._storage, self._context)
            check_language(
                examples, custom_encoder=isinstance(bot.encoder, CustomEncoder), wording=bot.wording
            )
            clarifier = Clarifier.fit(
                examples,
                bot.encoder,
                bot.shipped_open_intents,
                AmbiguityOptions(**self._options.dict(include=set(AmbiguityOptions.__fields__))),
                model=bot.intent_model if model else None,
                translator=self._options.translator,
            )
            with self._storage.write_to(self._resource) as folder:
                clarifier.save(folder)
                save_examples(examples, folder)
                if not model:
                    clarifier.judge.model.save(folder)
            return resource

    def _prepare(self, bot: TrainedBot) -> None:
        check_pipeline(self._context)
        self._assessor = Assessor(bot, splits=self._options.split_requests)
        self._flows, self._judge = bot.flows, bot.clarifier.judge
        intents = self._judge.model.intents
        self._retrieval_intents = {base_intent(intent) for intent in intents} - set(intents)
        self._assessor.warm_up(WARM_UP)

    def process(
        self,
        messages: list[Message],
        tracker: DialogueStateTracker | None = None,
        model: list[Message] | None = None,
    ) -> list[Message]:
        for message in messages:
            context = self._context_of(message, tracker)
            assessment = {
                "version": protocol.VERSION,
                **self._assessor.assess(message.get(TEXT) or "", context),
            }
            logger.debug("The message is %s: %s", assessment["kind"], assessment.get("candidates"))
            if self._options.observe_only:
                assessment["observed"] = True
            else:
                self._name_intent(message, assessment, tracker)
            message.set(protocol.KEY, assessment, add_to_output=True)
            if not (tracker and tracker.events):
                # Perhaps a story test, which passes on to the policies only this part of the parse data.
                _add_to_selector(message, protocol.KEY, assessment)
        return messages

    def _context_of(self, message: Message, tracker: DialogueStateTracker | None) -> Context:
        scores = {entry["name"]: entry["confidence"] for entry in _ranking(message)}
        for intent in self._retrieval_intents & scores.keys():
            score = scores.pop(intent)
            shares = retrieval.sub_intents(message.get(retrieval.SELECTOR) or {}, intent)
            scores |= {name: score * share for name, share in (shares or self._evenly(intent)).items()}
        best = max(scores.items(), key=lambda item: item[1], default=(FALLBACK_INTENT, 1.0))
        is_ours = message.get(INTENT_RANKING_KEY, ()) is message.get(OWN_RANKING)
        return Context(
            Candidate(*best),
            None if is_ours else scores or None,
            entities=[(e.get("start") or 0, e.get("end") or 0) for e in message.get(ENTITIES) or ()],
            expected=lambda: self._expected(tracker),
        )

    def _evenly(self, retrieval_intent: str) -> dict[str, float]:
        names = [name for name in self._judge.model.intents if base_intent(name) == retrieval_intent]
        return dict.fromkeys(names, 1 / len(names))

    def _expected(self, tracker: DialogueStateTracker | None) -> list[str] | None:
        asked = False
        for event in reversed(tracker.applied_events() if tracker and self._flows.answers else []):
            if event.type_name == "bot":
                asked = asked or asks_something(event)
            elif event.type_name == "action" and event.action_name != protocol.LISTEN:
                is_awaited = self._flows.awaits_answer(event.action_name, asked=asked)
                return self._flows.answers[event.action_name] if is_awaited else None
        return None

    def _name_intent(
        self, message: Message, assessment: dict[str, Any], tracker: DialogueStateTracker | None
    ) -> None:
        ranking = _ranking(message)
        best = ranking[0] if ranking else None
        if assessment["kind"] == "click":
            message.set(ENTITIES, [], add_to_output=True)
        if assessment["kind"] == "sure":
            best = _choose(message, ranking, Candidate(**assessment["candidates"][0]))
        elif not (best and self._form_should_see(message, best["name"], assessment["kind"], tracker)):
            best = {"name": FALLBACK_INTENT, "confidence": 1.0}
        ranking = [best, *(entry for entry in ranking if entry["name"] != best["name"])]
        message.set(INTENT, dict(best), add_to_output=True)
        message.set(INTENT_RANKING_KEY, ranking, add_to_output=True)

    def _form_should_see(
        self, message: Message, intent: str, kind: str, tracker: DialogueStateTracker | None
    ) -> bool:
        """A form gets the first look, under the name that its `intent` and `not_intent` lists know."""
        if not tracker or tracker.active_loop_name in (None, ACTION_TWO_STAGE_FALLBACK_NAME):
            return False
        if kind != "lost":
            return kind != "click"
        # Were the form to reject it, a lost message must not start the flow of its nearest intent.
        is_awaited = intent in self._flows.slot_intents and bool(message.get(ENTITIES))
        is_free_text = intent in self._flows.text_intents.get(tracker.get_slot(REQUESTED_SLOT), ())
        return is_awaited or is_free_text or intent == "inform"


def _ranking(message: Message) -> list[dict[str, Any]]:
    """The classifier's ranking, as it was before FallbackClassifier. Some classifiers give only an intent."""
    entries = message.get(INTENT_RANKING_KEY) or [message.get(INTENT) or {}]
    return [entry for entry in entries if entry.get("name") not in (None, FALLBACK_INTENT)]


def _choose(message: Message, ranking: list[dict[str, Any]], choice: Candidate) -> dict[str, Any]:
    """The ranking's entry for an intent that we are sure of, with the selector set to its sub-intent."""
    name = base_intent(choice.intent)
    selected = retrieval.sub_intents(message.get(retrieval.SELECTOR) or {}, name)
    if name != choice.intent and next(iter(selected), None) != choice.intent:
        _add_to_selector(message, name, retrieval.selection([(choice.intent, choice.confidence)]))
    return next((e for e in ranking if e["name"] == name), {"name": name, "confidence": choice.confidence})


def _add_to_selector(message: Message, key: str, value: dict[str, Any]) -> None:
    selector = {retrieval.ALL_INTENTS: [], **(message.get(retrieval.SELECTOR) or {}), key: value}
    message.set(retrieval.SELECTOR, selector, add_to_output=True)
