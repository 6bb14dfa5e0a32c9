"""The policy that asks, reads the answer, and keeps a second request waiting."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from rasa.core.policies.ensemble import DefaultPolicyPredictionEnsemble
from rasa.core.policies.policy import Policy, PolicyPrediction
from rasa.engine.graph import ExecutionContext
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.core.constants import REQUESTED_SLOT
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, EntitiesAdded, UserUttered, deserialise_events
from rasa.shared.core.generator import TrackerWithCachedStates
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_topid import protocol
from rasa_topid._dialogue.domain import RequestedSlot, awaited_intents
from rasa_topid._dialogue.flows import Flows, Story, Turn
from rasa_topid._dialogue.history import History
from rasa_topid._dialogue.moves import Form, Move, Planner, Prediction, Situation
from rasa_topid._dialogue.rewinds import speed_up_trackers
from rasa_topid.archive import PolicyOptions
from rasa_topid.errors import TopidError
from rasa_topid.graph import check_pipeline, clear_errors, code_fingerprint, trained_bot
from rasa_topid.options import suggestion


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True)
class ClarificationPolicy(Policy):
    """Acts on what AmbiguityDetector found, and otherwise leaves the turn to the other policies."""

    _planner: Planner | None = None

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return {"priority": PolicyOptions().priority}

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        return code_fingerprint()

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> "ClarificationPolicy":
        policy = cls(config, model_storage, resource, execution_context)
        if not execution_context.is_finetuning:
            with clear_errors():
                check_pipeline(execution_context)
                bot = trained_bot(model_storage, execution_context)
                detector = bot.components.get("AmbiguityDetector")
                if detector and not detector.config.get("observe_only"):
                    policy._planner = Planner(bot.clarifier, bot.flows)
                    speed_up_trackers()
                    _run_after_other_policies(execution_context)
        return policy

    def __init__(
        self, config: dict[str, Any], storage: ModelStorage, resource: Resource, context: ExecutionContext
    ) -> None:
        with clear_errors():
            self._options = PolicyOptions.read(config, owner="ClarificationPolicy")
        super().__init__(config, storage, resource, context)
        self._context = context

    def train(
        self, training_trackers: list[TrackerWithCachedStates], domain: Domain, **kwargs: Any
    ) -> Resource:
        with clear_errors():
            check_pipeline(self._context)
            _check_domain(domain, self._options)
        retrieval_actions = {f"utter_{intent}" for intent in domain.retrieval_intents}
        flows = Flows.learn(
            [Story(list(_turns(t)), t.is_rule_tracker) for t in training_trackers if not t.is_augmented],
            blind_actions={*domain.responses, *domain.form_names} - retrieval_actions,
            slot_intents={intent for slot in domain.slots for intent in awaited_intents(slot.mappings)},
            endings=self._options.flow_endings,
            prompts=self._options.flow_prompts,
        )
        with self._model_storage.write_to(self._resource) as folder:
            flows.save(folder)
        return self._resource

    def predict_action_probabilities(
        self, tracker: DialogueStateTracker, domain: Domain, **predictions: Any
    ) -> PolicyPrediction:
        @cache
        def others() -> Prediction:
            best = DefaultPolicyPredictionEnsemble().combine_predictions(
                list(predictions.values()), tracker, domain
            )
            action = domain.action_names_or_texts[best.max_confidence_index]
            is_rule = best.policy_name == "RulePolicy"
            return Prediction(action, best.hide_rule_turn, is_rule, best.is_end_to_end_prediction)

        custom_actions = set(domain.user_actions).difference(domain.responses)
        history = History(tracker.events)
        loop, form = tracker.active_loop_name, _form(tracker, domain)
        now = Situation(history, loop, form, others, domain.responses, custom_actions, domain.form_names)
        move = self._planner.move(now) if self._planner else None
        return self._predict(move, domain) if move else self._prediction(self._default_predictions(domain))

    def _predict(self, move: Move, domain: Domain) -> PolicyPrediction:
        probabilities = self._default_predictions(domain)
        probabilities[domain.index_for_action(move.action)] = 1.0
        events = deserialise_events(move.events)
        version = {"version": protocol.VERSION}
        if move.plan:
            # An action cannot see its own metadata, but it does see the events of its prediction.
            events.append(EntitiesAdded([], metadata={protocol.PLAN: version | move.plan}))
        prediction = self._prediction(
            probabilities,
            optional_events=events,
            # An active form's prediction has this flag, which counts before priority does.
            is_no_user_prediction=True,
            action_metadata={protocol.KEY: version | move.note} if move.note else None,
        )
        prediction.hide_rule_turn = move.hidden
        return prediction


def _form(tracker: DialogueStateTracker, domain: Domain) -> Form | None:
    name, slot = tracker.active_loop_name, tracker.get_slot(REQUESTED_SLOT)
    if name is None or name not in domain.form_names:
        return None
    # In the order in which the form itself looks for one.
    prompts = (
        f"{kind}_ask_{subject}" for subject in (f"{name}_{slot}", slot) for kind in ("action", "utter")
    )
    prompt = next((action for action in prompts if action in domain.action_names_or_texts), name)
    return Form(name, RequestedSlot.of(domain.as_dict(), name, slot), tracker.is_active_loop_rejected, prompt)


def _run_after_other_policies(context: ExecutionContext) -> None:
    """Make the other policies' predictions inputs of ours, to know when they would listen.

    The recipe has no way to say so, but the graph's runner reads these `needs` on every run.
    """
    nodes = context.graph_schema.nodes
    others = [
        name for name, node in nodes.items() if issubclass(node.uses, Policy) and name != context.node_name
    ]
    nodes[context.node_name].needs.update({name: name for name in others})


def _turns(tracker: DialogueStateTracker) -> Iterator[Turn]:
    intent, actions = None, list[str]()
    for event in tracker.events:
        if isinstance(event, UserUttered):
            yield Turn(intent, tuple(actions))
            intent, actions = event.intent_name, []
        elif isinstance(event, ActionExecuted) and event.action_name not in (protocol.LISTEN, "..."):
            actions.append(event.action_name or event.action_text)
    yield Turn(intent, tuple(actions))


def _check_domain(domain: Domain, options: PolicyOptions) -> None:
    if missing := [name for name in protocol.ACTION_NAMES if name not in domain.user_actions]:
        raise TopidError(
            f"ClarificationPolicy needs these actions in the domain: {', '.join(missing)}. "
            "List them there, or run `rasa-topid add`."
        )
    if not {protocol.UNAVAILABLE, protocol.DEFAULT_RESPONSE} & domain.responses.keys():
        raise TopidError(
            f"ClarificationPolicy needs the response {protocol.UNAVAILABLE} or {protocol.DEFAULT_RESPONSE}, "
            "to say while the action server is down. Add one to the domain, or run `rasa-topid add`."
        )
    sub_intents = [name.removeprefix("utter_") for name in domain.responses if "/" in name]
    options.check([*domain.intents, *sub_intents])
    options.check_routes([*domain.intents, *sub_intents], "handoff_intent", "crisis_intent")
    for option in ("flow_endings", "flow_prompts"):
        for action in set(getattr(options, option)) - set(domain.action_names_or_texts):
            raise TopidError(
                f"Option '{option}' of ClarificationPolicy names '{action}', which is not in the domain. "
                + suggestion(action, domain.action_names_or_texts)
            )
