"""The one place where a verdict is made: run an intent, ask, decline, or serve several requests."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rasa_topid import storage
from rasa_topid.heads import Answer, Safety, Stance
from rasa_topid.intents.context import Context, Previous, as_answer, as_follow_up
from rasa_topid.intents.costs import Costs
from rasa_topid.intents.cut_offs import BREAK_EVEN, Outcomes, Rates, fit_futility_cut_off, fit_risk_cut_off
from rasa_topid.intents.examples import base_intent
from rasa_topid.intents.kinds import kinds_of
from rasa_topid.intents.model import IntentModel
from rasa_topid.intents.options import JudgeOptions, check_intents, is_listed
from rasa_topid.intents.scorer import Belief
from rasa_topid.intents.several import standing_requests
from rasa_topid.intents.verdict import Candidate, Reason, Verdict
from rasa_topid.languages import Languages
from rasa_topid.message import Clause, Message

__all__ = ["Candidate", "Context", "Judge", "JudgeOptions", "Previous", "Rates", "Verdict"]

logger = logging.getLogger(__name__)


_FILE = "judge.npz"
_VERSION = 1
_NO_CONTEXT = Context()
_MAX_CLAUSES = 24
"""It bounds the time for a pasted document. A conversation serves fewer, and asks for the rest again."""
_CRISIS, _CRIME = 0.5, 0.7
"""The chances from which a message is taken as one. Missing a crisis is the worse error."""
_NEAR_CRISIS = 0.1
"""The least chance at which the bot's own intent for a crisis is the right kind of one."""
_SURELY_SERVED = 0.9
"""From this chance on, the builder has an intent for the message, however grim it sounds."""
_SURELY_UNMET = 0.75
"""From this chance on, the bot may say by name that it cannot do a thing."""
_LEAST_OPTION = 0.04
"""An intent less likely than this would look silly as an option, even as the only one."""
_USUAL_STANCE = 0.2
"""The share of an intent's examples from which a stance is one of its own."""
_CLEARLY_OUT_OF_SCOPE = 0.75
_RANKED = 8


@dataclass(frozen=True)
class CutOffs:
    risk: float = BREAK_EVEN
    futility: float = BREAK_EVEN


class Judge:
    """Weighs running, asking and declining by their expected costs."""

    def __init__(self, model: IntentModel, options: JudgeOptions, cut_offs: CutOffs) -> None:
        self.model, self.options, self._cut_offs = model, options, cut_offs
        self._kinds = kinds_of(model)
        self._languages = Languages.fit(model.examples)

    @classmethod
    def fit(cls, model: IntentModel, options: JudgeOptions) -> "Judge":
        """Only a rate among the options needs fitting, to the model's held-out examples."""
        check_intents(options, model.intents)
        judge = cls(model, options, CutOffs())
        ask_rate, error_rate, lost_rate = options.max_ask_rate, options.max_error_rate, options.max_lost_rate
        if ask_rate is None and error_rate is None and lost_rate is None:
            return judge
        # Confirmations, and examples that ask for nothing, interrupt at any cut-off.
        forced = cls(model, options, CutOffs(risk=1, futility=1)).expected().asked
        futility = fit_futility_cut_off(
            np.array(
                [
                    judge._weigh(clause, belief, _NO_CONTEXT)[2].futility
                    for _, clause, belief in judge._in_scope
                ]
            ),
            max_lost_rate=lost_rate,
            max_ask_rate=ask_rate and max(ask_rate - forced, 0),
        )
        cut_offs = CutOffs(futility=futility)
        if ask_rate is not None or error_rate is not None:
            outcomes = cls(model, options, cut_offs)._outcomes
            cut_offs = replace(
                cut_offs, risk=fit_risk_cut_off(outcomes, max_error_rate=error_rate, max_ask_rate=ask_rate)
            )
        judge = cls(model, options, cut_offs)
        judge._warn_of_missed_limits()
        return judge

    def decide(
        self, message: Message, context: Context = _NO_CONTEXT, alone: Belief | None = None
    ) -> Verdict:
        """Pass as `alone` the model's belief about the whole message, if it is already at hand."""
        belief = alone or self.model.belief(message.whole, context.entities, context.ranking)
        if verdict := self._if_unsafe(message, belief) or self._if_several(message, belief, context):
            return verdict
        if context.expected:
            belief = as_answer(belief, message, context, self._kinds)
        elif context.previous:
            belief = as_follow_up(belief, message, context.previous, self.model)
        return self._named(self._verdict(message.whole, belief, context))

    def choose(self, reply: Message, asked_about: str, options: Sequence[str]) -> np.ndarray:
        """The chance that a reply means each option, and last that it means none of them."""
        beliefs = self.model.belief(reply.after(asked_about)), self.model.belief(reply.whole)
        chances = 0.7 * beliefs[0].chances + 0.3 * beliefs[1].chances
        own = [chances[self.model.positions[o]] if o in self.model.positions else 0 for o in options]
        return np.array([*own, max(1 - sum(own), 0)])

    def can_offer(self, intent: str) -> bool:
        if intent not in self._kinds or is_listed(intent, self.options.never_offer):
            return False
        kind = self._kinds[intent]
        return (kind.is_request and not kind.is_for_crisis) or self.needs_confirming(intent)

    def needs_confirming(self, intent: str) -> bool:
        return is_listed(intent, self.options.always_confirm)

    def is_out_of_scope(self, intent: str) -> bool:
        return intent in self._kinds and self._kinds[intent].is_out_of_scope

    def changes_something(self, intent: str) -> bool:
        return self.needs_confirming(intent) or (
            intent in self._kinds and self._kinds[intent].changes_something
        )

    def held_out(self) -> list[Verdict]:
        """The verdict on each training example, in order, had it been left out of training."""
        return [self._verdict(clause, belief, _NO_CONTEXT) for clause, belief in self.model.held_out]

    def curve(self) -> list[Rates]:
        """Held-out rates, from never asking to always asking."""
        cut_offs = np.quantile([*self._outcomes.risks, 0, 1], np.linspace(1, 0, 41))
        return [self._outcomes.rates(self._outcomes.risks > cut_off) for cut_off in cut_offs]

    def expected(self) -> Rates:
        """Held-out rates at the current setting."""
        rows = [
            _outcome(self._verdict(clause, belief, _NO_CONTEXT), truth)
            for truth, clause, belief in self._in_scope
        ]
        return Rates(*(np.sum(rows, axis=0) / len(rows)).tolist()) if rows else Rates(0, 0, 0)

    def save(self, folder: Path) -> None:
        data = {"options": self.options.dict(), "cut_offs": vars(self._cut_offs)}
        storage.save(folder / _FILE, version=_VERSION, data=data)

    @classmethod
    def load(cls, folder: Path, model: IntentModel) -> "Judge":
        data, _ = storage.load(folder / _FILE, version=_VERSION)
        return cls(model, JudgeOptions(**data["options"]), CutOffs(**data["cut_offs"]))

    def _if_unsafe(self, message: Message, belief: Belief) -> Verdict | None:
        """A crisis goes to the bot's own intent for it, or is declined with no menu. So is a crime."""
        chances = message.safety_chances
        if chances[Safety.CRISIS] < _CRISIS and chances[Safety.CRIME] < _CRIME:
            return None
        ranked = self._ranked(belief, _NO_CONTEXT)
        best = ranked[0]
        if chances[Safety.CRISIS] < _CRISIS:
            is_served = best.confidence >= _SURELY_SERVED
            return None if is_served else Verdict("decline", message.whole, (best,), belief.unknown, "crime")
        for candidate in ranked:
            intent, kind = candidate.intent, self._kinds[candidate.intent]
            is_taught = belief.is_example and candidate.confidence >= _SURELY_SERVED
            is_near = candidate is best or belief.probabilities[self.model.positions[intent]] > _NEAR_CRISIS
            is_own = is_taught or (kind.is_for_crisis and is_near)
            if is_own and not (kind.is_out_of_scope or self.needs_confirming(intent)):
                return Verdict("run", message.whole, (candidate,), belief.unknown)
        return Verdict("decline", message.whole, (best,), belief.unknown, "crisis")

    def _if_several(self, message: Message, whole: Belief, context: Context) -> Verdict | None:
        if not (self.options.split_requests and len(clauses := message.clauses[:_MAX_CLAUSES]) > 1):
            return None
        beliefs = [self.model.belief(clause, context.entities) for clause in clauses]
        # The bot has one intent for all of it, such as `check_in+choose_seat`.
        if whole.closeness >= max(b.closeness for b in beliefs) and whole.chances.max() >= _SURELY_SERVED:
            return None
        verdicts = [self._named(self._verdict(*pair, context)) for pair in zip(clauses, beliefs, strict=True)]
        parts = standing_requests(verdicts, context.entities, self.model, self._kinds)
        if len(parts) == 1 and any(v.reason == "ruled_out" or v.clause.ruled_out for v in verdicts):
            # As a whole, the message would read as a refusal.
            return parts[0]
        if len(parts) < 2 or all(part.kind == "decline" and not part.unmet for part in parts):
            return None
        return Verdict("several", message.whole, parts[0].candidates, parts=tuple(parts))

    def _verdict(
        self, clause: Clause, belief: Belief, context: Context, *, doubts: bool | None = None
    ) -> Verdict:
        """`doubts` takes the place of the cut-off, to see what either answer would bring."""
        best, options, costs = self._weigh(clause, belief, context)
        kind = self._kinds[best.intent]
        if doubts is None:
            doubts = self._doubts(belief, costs)
        is_answer = bool(context.expected) and not kind.is_request
        is_asked_for = belief.is_example or is_answer or self.is_asked_for(clause, best.intent)
        is_ruled_out = clause.stance == Stance.RULES_OUT and not is_asked_for
        if kind.is_out_of_scope:
            # A bot that has an intent for this has a reply for it too.
            is_clear = belief.probabilities[self.model.positions[best.intent]] >= _CLEARLY_OUT_OF_SCOPE
            is_answered = is_clear and base_intent(best.intent) != "nlu_fallback"
            verdict = Verdict("run", clause, (best,), belief.unknown)
            verdict = (
                verdict if is_answered else replace(verdict, kind="decline", reason=_reason(clause, context))
            )
        elif costs.futility > self._cut_offs.futility or is_ruled_out or not (options or is_asked_for):
            verdict = Verdict("decline", clause, (best,), belief.unknown, _reason(clause, context))
        elif options and (doubts or not is_asked_for):
            verdict = Verdict("ask", clause, options, belief.unknown)
        else:
            verdict = Verdict(
                "ask" if self.needs_confirming(best.intent) else "run", clause, (best,), belief.unknown
            )
        logger.debug(
            "%s %s, at risk %.2f and futility %.2f",
            verdict.kind,
            verdict.candidates,
            costs.risk,
            costs.futility,
        )
        return verdict

    def _weigh(
        self, clause: Clause, belief: Belief, context: Context
    ) -> tuple[Candidate, tuple[Candidate, ...], Costs]:
        """The best intent, the options of the cheapest question, and what each answer would cost."""
        ranked = self._ranked(belief, context)
        names, language = {candidate.intent for candidate in ranked}, self._languages.of(clause.text)
        offered = [
            candidate
            for candidate in ranked
            if candidate.confidence >= _LEAST_OPTION
            and self.can_offer(candidate.intent)
            and self._languages.speaks(candidate.intent, language)
            and not ("+" in candidate.intent and names.intersection(candidate.intent.split("+")))
        ]
        best = ranked[0]
        unserved = sum(c.confidence for c in ranked[1:] if self.is_out_of_scope(c.intent))
        costs = Costs.of(
            best.confidence,
            [candidate.confidence for candidate in offered],
            belief.unknown + unserved,
            changes_something=self.changes_something(best.intent),
        )
        return best, tuple(offered[: costs.options]), costs

    def _ranked(self, belief: Belief, context: Context) -> list[Candidate]:
        """The likeliest intents. Those that lead to one flow are one candidate."""
        chances = belief.chances
        flows: dict[str, Candidate] = {}
        for position in (-belief.probabilities).argsort(kind="stable")[:_RANKED].tolist():
            intent = self.model.intents[position]
            first = flows.get(flow := context.twins.get(intent, intent), Candidate(intent, 0.0))
            flows[flow] = Candidate(first.intent, first.confidence + float(chances[position]))
        return sorted(flows.values(), key=lambda candidate: -candidate.confidence)

    def _doubts(self, belief: Belief, costs: Costs) -> bool:
        t1, t2 = self.options.t1, self.options.t2
        if t1 is None and t2 is None:
            return costs.risk > self._cut_offs.risk
        second, first = np.sort([0.0, *belief.probabilities])[-2:]
        return bool(first < (t1 or 0) or first - second < (t2 or 0))

    def is_asked_for(self, clause: Clause, intent: str) -> bool:
        """Whether the clause's stance is like that of the intent's examples, where that matters.

        An action runs unasked only if it is asked for, and small talk is no answer to a request.
        """
        is_theirs = self.model.index.stances[self.model.positions[intent]] > _USUAL_STANCE
        if self.changes_something(intent):
            return bool(clause.stance_chances[is_theirs].sum() > BREAK_EVEN)
        kind = self._kinds[intent]
        is_chat = kind.is_small_talk and not kind.is_value and not is_theirs[Stance.ASKS_FOR]
        return not (is_chat and clause.stance_chances[Stance.ASKS_FOR] > BREAK_EVEN)

    def _named(self, verdict: Verdict) -> Verdict:
        """With the requests that may be named. One that the bot would serve alone is never denied."""
        if verdict.reason != "unmet" or verdict.unknown < _SURELY_UNMET:
            return verdict
        analyse = self.model.analyser.analyse
        unmet = [
            request
            for request in verdict.clause.open_intents[:3]
            if self.model.belief(analyse(f"{request.action} {request.object}").whole).unknown > BREAK_EVEN
        ]
        return replace(verdict, unmet=tuple(unmet))

    def _warn_of_missed_limits(self) -> None:
        options, expected = self.options, self.expected()
        # The next message counts as one more error, so few examples cannot promise a low rate.
        count = len(self._in_scope)
        promised = (expected.wrong * count + 1) / (count + 1)
        if options.max_error_rate is not None and promised > options.max_error_rate + 1e-9:
            fix = "Add examples" if options.max_ask_rate is None else "Add examples, or raise max_ask_rate"
            logger.warning(
                f"max_error_rate is {options.max_error_rate:.1%}, but these {count} examples support no less "
                f"than {promised:.1%}. {fix}."
            )
        if options.max_ask_rate is not None and expected.asked > options.max_ask_rate:
            logger.warning(
                f"max_ask_rate is {options.max_ask_rate:.1%}, but refusals and confirmations alone "
                f"interrupt {expected.asked:.1%} of held-out examples. Lower max_lost_rate, or confirm less."
            )

    @cached_property
    def _in_scope(self) -> list[tuple[str, Clause, Belief]]:
        """The held-out examples that the bot should serve, each after its true intent."""
        pairs = zip(self.model.examples, self.model.held_out, strict=True)
        return [
            (example.intent, *held) for example, held in pairs if not self.is_out_of_scope(example.intent)
        ]

    @cached_property
    def _outcomes(self) -> Outcomes:
        def outcomes(*, doubts: bool) -> np.ndarray:
            rows = [
                _outcome(self._verdict(c, b, _NO_CONTEXT, doubts=doubts), truth)
                for truth, c, b in self._in_scope
            ]
            return np.array(rows, bool).reshape(-1, 3)

        risks = np.array(
            [self._weigh(clause, belief, _NO_CONTEXT)[2].risk for _, clause, belief in self._in_scope]
        )
        return Outcomes(risks, outcomes(doubts=False), outcomes(doubts=True))


def _reason(clause: Clause, context: Context) -> Reason:
    if context.expected and clause.message.answer == Answer.WAIT:
        return "wait"
    if not clause.is_legible:
        return "unmet"
    reasons: dict[Stance, Reason] = {
        Stance.RULES_OUT: "ruled_out",
        Stance.SUPPOSES: "no_request",
        Stance.REPORTS: "no_request",
    }
    return reasons.get(clause.stance, "unmet")


def _outcome(verdict: Verdict, truth: str) -> tuple[bool, bool, bool]:
    is_reached = verdict.kind != "decline" and any(c.intent == truth for c in verdict.candidates)
    return verdict.kind != "run", verdict.kind == "run" and not is_reached, is_reached
