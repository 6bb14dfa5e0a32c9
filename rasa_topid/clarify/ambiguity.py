"""Whether to act, ask, confirm or fall back."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from rasa_topid import storage
from rasa_topid.clarify import negation, small_talk
from rasa_topid.clarify.ambiguity_options import AmbiguityOptions, check_intents, is_listed
from rasa_topid.clarify.containment import Containment, content_words
from rasa_topid.clarify.courtesies import bare_request
from rasa_topid.clarify.cut_offs import Outcomes, Rates, fit_lost_cut_off, fit_risk_cut_off
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.clarify.question import MAX_OPTIONS
from rasa_topid.clarify.scorer import Belief
from rasa_topid.encoder import Encoder, Encoding, tidy
from rasa_topid.intents.examples import Example, base_intent

__all__ = ["AmbiguityJudge", "AmbiguityOptions", "Candidate", "Rates", "Verdict"]

logger = logging.getLogger(__name__)

_FILE = "ambiguity.npz"
_VERSION = 1
# The least chance of an option, and how much the options need cover. A vague message's meanings all stand
# out. With a clear one the model is at fault, and the truth may lie further down.
_OPTIONS_IF_VAGUE, _OPTIONS_IF_CLEAR = (0.04, 0.9), (0.03, 0.95)
_POSSIBLE, _LITTLE_VAGUE = 0.01, 0.25
# A second look needs a message that is not plainly off topic, and must find a likely intent or a sentence.
_BEYOND_RESCUE, _CREDIBLE, _WHOLE_SENTENCE = 0.75, 1 / 3, 5
_SMALL_TALK_LEAD = 3
"""Small talk that is this many times as likely as the requests together needs no question."""
# Another classifier has not been tried on held-out examples, so it only tips a close call.
_OTHER_WEIGHT, _OTHER_FLOOR = 0.2, 0.1


@dataclass(frozen=True)
class Candidate:
    intent: str
    confidence: float


@dataclass(frozen=True)
class Verdict:
    """Candidates are best first: two to four when torn, otherwise one."""

    kind: Literal["sure", "torn", "unsure", "lost"]
    candidates: tuple[Candidate, ...]


@dataclass(frozen=True)
class Findings:
    """What the judge learns from a bot's examples."""

    small_talk: list[str]
    refusals: dict[str, negation.Refusals]
    taught: dict[str, list[int]]
    """For each example's wording, the intents that it stands under."""
    words: list[list[str]]
    """Each example's content words."""
    lost_cut_off: float = 1.0
    risk_cut_off: float = 1.0


class AmbiguityJudge:
    def __init__(self, model: IntentModel, options: AmbiguityOptions, findings: Findings) -> None:
        self.model = model
        self.options = options
        self._findings = findings
        self._containment = Containment(findings.words, model.held_out.labels.tolist())
        self._positions = {intent: position for position, intent in enumerate(model.intents)}
        self._risky = set(filter(self.is_risky, model.intents))
        self._out_of_scope = set(filter(small_talk.is_out_of_scope, model.intents))
        self._small_talk = set(findings.small_talk) - self._risky
        hidden = {intent for intent in model.intents if is_listed(intent, options.never_offer)}
        self._unoffered = hidden | self._small_talk | self._out_of_scope

    @classmethod
    def fit(
        cls, model: IntentModel, examples: Sequence[Example], encoder: Encoder, options: AmbiguityOptions
    ) -> "AmbiguityJudge":
        """`examples` are those that `model` was fitted to."""
        check_intents(options, model.intents)
        texts, taught = defaultdict(list), defaultdict(set)
        for example, label in zip(examples, model.held_out.labels.tolist(), strict=True):
            texts[example.intent].append(example.text)
            taught[_wording(example.text)].add(label)
        findings = Findings(
            small_talk.find_small_talk(model, examples, encoder),
            {intent: negation.learn_refusals(own) for intent, own in texts.items()},
            {wording: sorted(labels) for wording, labels in taught.items()},
            [content_words(example.text) for example in examples],
        )
        off_topic = np.array([belief.off_topic for _, belief in cls(model, options, findings)._in_scope])
        lost = fit_lost_cut_off(
            off_topic, max_lost_rate=options.max_lost_rate, max_ask_rate=options.max_ask_rate
        )
        findings = replace(findings, lost_cut_off=lost)
        risk = fit_risk_cut_off(
            cls(model, options, findings)._outcomes,
            max_error_rate=options.max_error_rate,
            max_ask_rate=options.max_ask_rate,
        )
        judge = cls(model, options, replace(findings, risk_cut_off=risk))
        judge._warn_of_missed_limits()
        return judge

    def assess(self, encoding: Encoding, ranking: Mapping[str, float] | None = None) -> Verdict:
        """`ranking` holds the scores of the bot's own classifier, if that is not `model`."""
        verdict = self._assess(encoding, ranking)
        best = self.model.intents[self.model.belief(encoding).ranked[0]]
        is_missed = verdict.kind == "lost" or best in self._small_talk
        return (is_missed and self._second_look(encoding)) or verdict

    def held_out(self) -> list[Verdict]:
        """The verdict on each training example, in order, had it been left out of training."""
        return [self._decide(belief, is_doubted=self._is_doubted(belief)) for belief in self._held_out]

    def curve(self) -> list[Rates]:
        """Held-out rates, from never asking to always asking."""
        cut_offs = np.quantile([*self._outcomes.risks, 0, 1], np.linspace(1, 0, 41))
        return [self._outcomes.rates(self._outcomes.risks > cut_off) for cut_off in cut_offs]

    def expected(self) -> Rates:
        """Held-out rates at the current setting."""
        return self._outcomes.rates(np.array([self._is_doubted(b) for _, b in self._in_scope], bool))

    def can_offer(self, intent: str) -> bool:
        return intent not in self._unoffered

    def is_risky(self, intent: str) -> bool:
        return is_listed(intent, self.options.always_confirm)

    def is_out_of_scope(self, intent: str) -> bool:
        return intent in self._out_of_scope

    def save(self, folder: Path) -> None:
        data = {"options": self.options.dict(), "findings": asdict(self._findings)}
        storage.save(folder / _FILE, version=_VERSION, data=data)

    @classmethod
    def load(cls, folder: Path, model: IntentModel) -> "AmbiguityJudge":
        data, _ = storage.load(folder / _FILE, version=_VERSION)
        return cls(model, AmbiguityOptions(**data["options"]), Findings(**data["findings"]))

    def _assess(self, encoding: Encoding, ranking: Mapping[str, float] | None) -> Verdict:
        if taught := self._findings.taught.get(_wording(encoding.text)):
            evenly = Belief(taught, [1 / len(taught)] * len(taught), vague=0, off_topic=0)
            return self._decide(evenly, is_doubted=len(taught) > 1)
        words = content_words(encoding.text)
        belief = self._widened(self.model.belief(encoding), words)
        is_doubted = self._is_doubted(belief)
        if ranking:
            # Another classifier may raise a doubt, but its confidence never settles one.
            belief = self._widened(self._with_second_opinion(encoding, ranking), words)
            is_doubted = is_doubted or self._is_doubted(belief)
        if not any(character.isalnum() for character in encoding.text):
            belief = replace(belief, off_topic=np.inf)
        best, request = self.model.intents[belief.ranked[0]], bare_request(tidy(encoding.text))
        if best not in self._small_talk and negation.refuses(request, self._findings.refusals[best]):
            verdict = self._decide(belief, is_doubted=True)
            return replace(verdict, kind="lost") if verdict.kind == "sure" else verdict
        return self._decide(belief, is_doubted=is_doubted)

    def _second_look(self, encoding: Encoding) -> Verdict | None:
        """The verdict on a request that courtesies or a name have drowned, if there is one."""
        text = tidy(encoding.text)
        request = bare_request(text)
        if request == text or len(content_words(request)) < 2 or _wording(text) in self._findings.taught:
            return None
        if self.model.belief(encoding).off_topic > _BEYOND_RESCUE:
            return None
        verdict = self._assess(self.model.encoder.encode(request), ranking=None)
        if verdict.kind == "lost":
            return verdict if len(request.split()) >= _WHOLE_SENTENCE else None
        best = verdict.candidates[0]
        return verdict if self.can_offer(best.intent) and best.confidence >= _CREDIBLE else None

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
                f"max_ask_rate is {options.max_ask_rate:.1%}, but falling back and always_confirm alone "
                f"interrupt {expected.asked:.1%} of held-out examples. Lower max_lost_rate, or confirm less."
            )

    def _with_second_opinion(self, encoding: Encoding, ranking: Mapping[str, float]) -> Belief:
        theirs = np.zeros(len(self._positions))
        for intent in ranking.keys() & self._positions.keys():
            theirs[self._positions[intent]] = max(ranking[intent], 0)
        chances = self.model.probabilities(encoding) * (theirs + _OTHER_FLOOR) ** _OTHER_WEIGHT
        belief = self.model.belief(encoding)
        return Belief.of(chances / chances.sum(), belief.vague, belief.off_topic)

    def _widened(self, belief: Belief, words: Sequence[str], *, without: int | None = None) -> Belief:
        """The belief, with half of it shared out among the intents that the words leave open.

        A vague message's options also lose those that have nothing to do with one of its words.
        """
        possible = belief.ranked[: 1 + sum(chance >= _POSSIBLE for chance in belief.chances[1:])]
        meanings = self._containment.meanings(words, possible, without=without)
        if not meanings and belief.vague < _LITTLE_VAGUE:
            return belief
        chances = dict(zip(belief.ranked, belief.chances, strict=True))
        if meanings:
            chances = {
                intent: (p + (intent in meanings) / len(meanings)) / 2 for intent, p in chances.items()
            }
        ranked = self._containment.related(words, sorted(chances, key=lambda intent: -chances[intent]))
        return Belief(ranked, [chances[i] for i in ranked], 1 if meanings else belief.vague, belief.off_topic)

    def _is_doubted(self, belief: Belief) -> bool:
        t1, t2 = self.options.t1, self.options.t2
        if t1 is None and t2 is None:
            return belief.risk > self._findings.risk_cut_off
        return belief.chances[0] < (t1 or 0) or belief.lead < (t2 or 0)

    def _decide(self, belief: Belief, *, is_doubted: bool) -> Verdict:
        intents = self.model.intents
        ranked = [Candidate(intents[i], p) for i, p in zip(belief.ranked, belief.chances, strict=True)]
        best = ranked[0]
        likely = _likely(ranked, *(_OPTIONS_IF_VAGUE if belief.vague > 0.5 else _OPTIONS_IF_CLEAR))
        offered = [candidate for candidate in likely if self.can_offer(candidate.intent)]
        if best.intent in self._out_of_scope:
            # A bot that has an intent for this has a reply for it too.
            is_answered = not is_doubted and base_intent(best.intent) != "nlu_fallback"
            return Verdict("sure" if is_answered else "lost", (best,))
        if belief.off_topic > self._findings.lost_cut_off:
            return Verdict("lost", (best,))
        if not self.can_offer(best.intent):
            is_doubted = (
                is_doubted and sum(c.confidence for c in offered) * _SMALL_TALK_LEAD > best.confidence
            )
        if not is_doubted:
            return Verdict("unsure" if best.intent in self._risky else "sure", (best,))
        return Verdict("torn" if len(offered) > 1 else "unsure", tuple(offered[:MAX_OPTIONS] or [best]))

    @cached_property
    def _held_out(self) -> list[Belief]:
        pairs = zip(self.model.held_out.beliefs(), self._findings.words, strict=True)
        return [self._widened(belief, words, without=row) for row, (belief, words) in enumerate(pairs)]

    @cached_property
    def _in_scope(self) -> list[tuple[str, Belief]]:
        """The held-out examples that the bot should serve, each with its true intent."""
        truths = [self.model.intents[label] for label in self.model.held_out.labels]
        pairs = zip(truths, self._held_out, strict=True)
        return [(truth, belief) for truth, belief in pairs if truth not in self._out_of_scope]

    @cached_property
    def _outcomes(self) -> Outcomes:
        def outcomes(*, is_doubted: bool) -> np.ndarray:
            rows = [_outcome(self._decide(b, is_doubted=is_doubted), truth) for truth, b in self._in_scope]
            return np.array(rows, bool).reshape(-1, 3)

        risks = np.array([belief.risk for _, belief in self._in_scope])
        return Outcomes(risks, outcomes(is_doubted=False), outcomes(is_doubted=True))


def _likely(ranked: Sequence[Candidate], least: float, enough: float) -> Iterator[Candidate]:
    """The candidates that are worth a button: one more would seldom be chosen, and would look silly."""
    covered = 0.0
    for position, candidate in enumerate(ranked):
        if candidate.confidence < least or (covered >= enough and position >= 2):
            return
        covered += candidate.confidence
        yield candidate


def _outcome(verdict: Verdict, truth: str) -> tuple[bool, bool, bool]:
    is_reached = verdict.kind != "lost" and any(c.intent == truth for c in verdict.candidates)
    return verdict.kind != "sure", verdict.kind == "sure" and not is_reached, is_reached


def _wording(text: str) -> str:
    """The text without its case, spacing and closing punctuation."""
    plain = " ".join(tidy(text).casefold().split())
    return plain.rstrip(".?! ") or plain
