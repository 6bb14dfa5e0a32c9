"""The component that gives the judge a message and its context, and puts the verdict in the parse data."""

import logging
from dataclasses import replace
from typing import Any

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.shared.core.constants import ACTION_TWO_STAGE_FALLBACK_NAME, REQUESTED_SLOT
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.core.training_data.story_reader.yaml_story_reader import YAMLStoryReader
from rasa.shared.nlu.constants import ENTITIES, INTENT, INTENT_RANKING_KEY, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_topid import protocol
from rasa_topid._dialogue import retrieval
from rasa_topid._dialogue.buttons import picked_payload, sent_intents
from rasa_topid._dialogue.domain import RequestedSlot
from rasa_topid._dialogue.history import BotTurn, History
from rasa_topid._dialogue.waiting import NONE_WAITING, waiting_state
from rasa_topid.archive import DetectorOptions, TrainedBot
from rasa_topid.assessment import placed
from rasa_topid.conversation import State
from rasa_topid.encoder import CustomEncoder
from rasa_topid.graph import check_pipeline, clear_errors, trained_bot
from rasa_topid.intents.examples import base_intent
from rasa_topid.intents.model import IntentModel
from rasa_topid.judge import Context, Judge, JudgeOptions
from rasa_topid.message import Analyser
from rasa_topid.nlu.classifier import CLASSIFIED, Classified
from rasa_topid.nlu.component import WARM_UP, Component, analysed, read_examples, read_values
from rasa_topid.protocol import FALLBACK_INTENT
from rasa_topid.questions.language import check_language
from rasa_topid.questions.writer import QuestionWriter
from rasa_topid.request import Request, unplaced

logger = logging.getLogger(__name__)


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
            is_custom = isinstance(bot.encoder, CustomEncoder)
            check_language(examples, custom_encoder=is_custom, wording=bot.wording)
            # Not the bot's own analyser: OpenIntentExtractor may not have been adapted yet.
            analyser = Analyser(bot.encoder, Analyser.default().open_intents)
            with self._storage.write_to(self._resource) as folder:
                if model:
                    intents = IntentModel.load(bot.components["SemanticClassifier"].folder, analyser)
                else:
                    intents = IntentModel.fit(examples, analyser, read_values(training_data))
                    intents.save(folder)
                Judge.fit(intents, self._options.part(JudgeOptions)).save(folder)
                QuestionWriter.fit(examples, analyser, translator=self._options.translator).save(folder)
            return resource

    def _prepare(self, bot: TrainedBot) -> None:
        check_pipeline(self._context)
        self._clarifier, self._flows, self._domain = bot.clarifier, bot.flows, bot.domain
        self._assessor = bot.clarifier.assessor
        self._intents = bot.clarifier.judge.model.intents
        self._retrieval_intents = {base_intent(intent) for intent in self._intents} - set(self._intents)
        self._clarifier.respond(WARM_UP)
        self._clarifier.writer.ask(bot.analyser.analyse(WARM_UP).whole, self._intents[:2], bot.wording)

    def process(
        self,
        messages: list[Message],
        tracker: DialogueStateTracker | None = None,
        model: list[Message] | None = None,
    ) -> list[Message]:
        history = History(tracker.events if tracker else ())
        slot = None
        if tracker and tracker.active_loop_name not in (None, ACTION_TWO_STAGE_FALLBACK_NAME):
            slot = RequestedSlot.of(self._domain, tracker.active_loop_name, tracker.get_slot(REQUESTED_SLOT))
        for message in messages:
            request = self._assessor.unread(message.get(TEXT) or "") or self._assess(message, history, slot)
            assessment = {"version": protocol.VERSION, **request.assessment}
            logger.debug("The message is %s: %s", assessment["kind"], assessment.get("candidates"))
            if self._options.observe_only:
                assessment["observed"] = True
            else:
                self._name_intent(message, request, slot)
                message.set(ENTITIES, request.entities, add_to_output=True)
            if not history.events:
                # Perhaps a story test, which passes on to the policies only this part of the parse data.
                _add_to_selector(message, protocol.KEY, assessment)
            elif waiting_state(history) == State():
                assessment[NONE_WAITING] = True
            message.set(protocol.KEY, assessment, add_to_output=True)
        return messages

    def _assess(self, message: Message, history: History, slot: RequestedSlot | None) -> Request:
        analysis = analysed(message, self._clarifier.analyser)
        assert analysis is not None
        turn = history.last_turn()
        context = Context(
            previous=None if slot else history.previous(self._clarifier.judge),
            expected=slot.expected if slot else self._expected(turn),
            twins=self._flows.twins,
        )
        if payload := picked_payload(analysis, turn.buttons, self._clarifier.wording):
            return self._as_click(analysis.text, payload, context)

        entities = message.get(ENTITIES) or []
        ours: Classified | None = message.get(CLASSIFIED)
        is_ours = ours is not None and ours.ranking is message.get(INTENT_RANKING_KEY)
        ranking = None if is_ours else self._scores(message) or None
        alone = ours.belief if ours and is_ours and ours.entities == placed(entities) else None
        context = replace(context, ranking=ranking)
        request = self._assessor.assess(analysis, entities, context, alone=alone, in_form=slot is not None)
        is_overruled = ranking and request.intent not in (None, max(ranking, key=ranking.__getitem__))
        if is_overruled and not (context.expected or request.reason):
            # Replayed, not renamed, so that `rasa test nlu` goes on scoring the classifier.
            return _replaced(request, request.assessment)
        return request

    def _as_click(self, text: str, payload: str, context: Context) -> Request:
        """What a click on the bot's own button would have sent."""
        command = YAMLStoryReader.unpack_regex_message(Message({TEXT: payload}))
        if intent := command.get(INTENT):
            entities = list(map(unplaced, command.get(ENTITIES)))
            return Request(text, entities, {}).meaning(intent["name"], is_chosen=True)
        analysis = self._clarifier.analyser.analyse(payload)
        found = self._clarifier.judge.model.values.find(payload)
        entities = [{"entity": entity.name, "value": payload[entity.start : entity.end]} for entity in found]
        part = self._assessor.assess(analysis, [], context).assessment | {"payload": payload, "picked": True}
        request = _replaced(Request(text, entities, {}), part)
        return replace(request, assessment=request.assessment | {"picked": True})

    def _expected(self, turn: BotTurn) -> list[str] | None:
        is_awaited = turn.action and self._flows.awaits_answer(turn.action, asked=turn.asks)
        answers = self._flows.answers[str(turn.action)] if is_awaited else []
        return list(dict.fromkeys([*answers, *sent_intents(turn.buttons)])) or None

    def _scores(self, message: Message) -> dict[str, float]:
        """The ranking of the bot's own classifier, by full intent name."""
        scores = {entry["name"]: entry["confidence"] for entry in _ranking(message)}
        for intent in self._retrieval_intents & scores.keys():
            score = scores.pop(intent)
            shares = retrieval.sub_intents(message.get(retrieval.SELECTOR) or {}, intent)
            if not shares:
                names = [name for name in self._intents if base_intent(name) == intent]
                shares = dict.fromkeys(names, 1 / len(names))
            scores |= {name: score * share for name, share in shares.items()}
        return scores

    def _name_intent(self, message: Message, request: Request, slot: RequestedSlot | None) -> None:
        ranking = _ranking(message)
        best = {"name": FALLBACK_INTENT, "confidence": 1.0}
        if request.intent:
            best = _choose(message, ranking, **request.assessment["candidates"][0])
        elif slot and ranking and _form_should_see(request, ranking[0]["name"], slot):
            best = ranking[0]
        ranking = [best, *(entry for entry in ranking if entry["name"] != best["name"])]
        message.set(INTENT, dict(best), add_to_output=True)
        message.set(INTENT_RANKING_KEY, ranking, add_to_output=True)


def _replaced(request: Request, part: dict[str, Any]) -> Request:
    """The request, marked to be replayed whole with another assessment."""
    return replace(
        request, assessment={"kind": "corrected", "parts": [part | {"span": [0, len(request.text)]}]}
    )


def _form_should_see(request: Request, intent: str, slot: RequestedSlot) -> bool:
    """A form gets the first look, under the name that its `intent` and `not_intent` lists know."""
    if request.kind == "click" or request.reason in ("crisis", "wait"):
        return False
    # Were the form to reject it, a lost message must not start the flow of its nearest intent.
    is_answer = slot.awaits(intent) and (slot.is_free_text or slot.has_value_in(request.entities))
    if request.kind == "lost":
        return is_answer or intent == "inform"
    # Only an intent that we are sure of may fill a slot by itself, as "yes" does.
    return is_answer or not slot.awaits(intent)


def _ranking(message: Message) -> list[dict[str, Any]]:
    """The classifier's ranking, as it was before FallbackClassifier. Some classifiers give only an intent."""
    entries = message.get(INTENT_RANKING_KEY) or [message.get(INTENT) or {}]
    return [entry for entry in entries if entry.get("name") not in (None, FALLBACK_INTENT)]


def _choose(
    message: Message, ranking: list[dict[str, Any]], intent: str, confidence: float
) -> dict[str, Any]:
    """The ranking's entry for an intent that we are sure of, with the selector set to its sub-intent."""
    name = base_intent(intent)
    selected = retrieval.sub_intents(message.get(retrieval.SELECTOR) or {}, name)
    if name != intent and next(iter(selected), None) != intent:
        _add_to_selector(message, name, retrieval.selection([(intent, confidence)]))
    is_best = bool(ranking) and ranking[0]["name"] == name
    return ranking[0] if is_best else {"name": name, "confidence": confidence}


def _add_to_selector(message: Message, key: str, value: dict[str, Any]) -> None:
    selector = {retrieval.ALL_INTENTS: [], **(message.get(retrieval.SELECTOR) or {}), key: value}
    message.set(retrieval.SELECTOR, selector, add_to_output=True)
