"""A message's `clarification` entry: the judge's verdict, in the light of the bot's flows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rasa_topid import protocol
from rasa_topid.archive import TrainedBot
from rasa_topid.clarify.ambiguity import Candidate, Verdict
from rasa_topid.clarify.clauses import Span
from rasa_topid.clarify.negation import rules_out
from rasa_topid.clarify.question import Question
from rasa_topid.clarify.splitting import Part, Splitter
from rasa_topid.clarify.unmet import name_unmet
from rasa_topid.encoder import Encoding
from rasa_topid.intents.examples import base_intent

_SHORT_ANSWER = 4
"""Words."""
_FIRM = 0.8
"""From this confidence on, the bot's own classifier is never overruled without a question."""


@dataclass(frozen=True)
class Context:
    """What is known of a message beside its text."""

    best: Candidate
    """The choice of the bot's classifier."""
    ranking: Mapping[str, float] | None = None
    """That classifier's scores, unless it is our own."""
    entities: Sequence[Span] = ()
    expected: Callable[[], Sequence[str] | None] = lambda: None
    """Gives the intents that answer the bot's own question, if it has just asked one."""


class Assessor:
    def __init__(self, bot: TrainedBot, *, splits: bool) -> None:
        self._clarifier, self._judge = bot.clarifier, bot.clarifier.judge
        self._wording, self._twins = bot.wording, bot.flows.twins
        self._splits = splits

    def assess(self, text: str, context: Context) -> dict[str, Any]:
        if protocol.read_click(text):
            return {"kind": "click"}
        if len(text) > protocol.MAX_MESSAGE:
            limit = f"{protocol.MAX_MESSAGE:,}"
            return {"kind": "too_long", "unmet": self._wording.phrases.too_long.format(limit=limit)}
        encoding = self._clarifier.encoder.encode(text)
        verdict = self._judge.assess(encoding, context.ranking)
        splitter = Splitter(encoding, verdict, self._clarifier, context.entities, context.expected)
        if self._splits and (parts := splitter.requests()):
            return {"kind": "several", "parts": [self._describe_part(part) for part in parts]}
        verdict = self._without_twins(verdict)
        if verdict.kind != "sure" and (answer := self._answer(encoding, verdict, context)):
            verdict = self._settled(answer)
        elif (
            verdict.kind == "sure" and context.ranking and verdict.candidates[0].intent != context.best.intent
        ):
            if not (compromise := self._compromise(verdict.candidates[0], context)):
                # Replayed, not renamed, so that `rasa test nlu` goes on scoring the classifier.
                part = self._describe(encoding, verdict) | {"span": [0, len(text)]}
                return {"kind": "corrected", "parts": [part]}
            verdict = compromise
        return self._describe(encoding, verdict)

    def warm_up(self, text: str) -> None:
        """Run each path once, so that whatever loads lazily is loaded before the first user comes."""
        encoding = self._clarifier.encoder.encode(text)
        candidates = tuple(Candidate(intent, 0.5) for intent in self._judge.model.intents[:2])
        self.assess(text, Context(candidates[0]))
        self._describe(encoding, Verdict("torn", candidates))
        self._describe(encoding, Verdict("lost", candidates))

    def _without_twins(self, verdict: Verdict) -> Verdict:
        """Intents that the bot treats alike are one option, and one option needs no question."""
        if verdict.kind != "torn":
            return verdict
        distinct: dict[str, Candidate] = {}
        for candidate in verdict.candidates:
            distinct.setdefault(self._twins.get(candidate.intent, candidate.intent), candidate)
        best, *others = distinct.values()
        return Verdict("torn", (best, *others)) if others else self._settled(best)

    def _settled(self, candidate: Candidate) -> Verdict:
        return Verdict("unsure" if self._judge.is_risky(candidate.intent) else "sure", (candidate,))

    def _compromise(self, ours: Candidate, context: Context) -> Verdict | None:
        """We are sure of one intent and the bot's classifier has chosen another. None lets ours stand."""
        theirs, expected = context.best, context.expected() or ()
        both = self._without_twins(Verdict("torn", (ours, theirs)))
        is_the_answer = base_intent(theirs.intent) in expected and base_intent(ours.intent) not in expected
        if both.kind != "torn" or is_the_answer:
            return self._settled(theirs)
        if theirs.confidence < _FIRM:
            return None
        can_ask = all(
            c.intent in self._judge.model.intents and self._judge.can_offer(c.intent) for c in (ours, theirs)
        )
        return both if can_ask else self._settled(theirs)

    def _answer(self, encoding: Encoding, verdict: Verdict, context: Context) -> Candidate | None:
        """The reading to go with, if the message is an answer to the bot rather than a doubtful request."""
        is_short = len(encoding.text.split()) <= _SHORT_ANSWER
        if (expected := context.expected()) is None:
            is_detail = bool(context.entities) and is_short and not self._judge.can_offer(context.best.intent)
            return context.best if is_detail else None
        fitting = [c for c in verdict.candidates if base_intent(c.intent) in expected]
        if fitting and verdict.kind != "lost":
            return fitting[0] if len(fitting) == 1 else None
        if base_intent(context.best.intent) in expected:
            if verdict.kind == "lost" and context.best.intent == "affirm":  # gibberish is no consent
                return None
            is_request = self._judge.can_offer(context.best.intent)
            return context.best if is_short or context.entities or not is_request else None
        return context.best if is_short and context.entities and verdict.kind == "lost" else None

    def _describe_part(self, part: Part) -> dict[str, Any]:
        return self._describe(part.encoding, self._without_twins(part.verdict), is_part=True) | {
            "span": list(part.clause.span)
        }

    def _describe(self, encoding: Encoding, verdict: Verdict, *, is_part: bool = False) -> dict[str, Any]:
        candidates = [{"intent": c.intent, "confidence": float(c.confidence)} for c in verdict.candidates]
        entry: dict[str, Any] = {"kind": verdict.kind, "candidates": candidates}
        if verdict.kind == "lost":
            requests = self._clarifier.open_intents.read(encoding).intents
            entry["unmet"] = name_unmet(requests, self._wording, text=encoding.text, part=is_part)
        elif verdict.kind != "sure":
            intents = [candidate.intent for candidate in verdict.candidates]
            question = self._clarifier.writer.ask(encoding, intents, self._wording)
            if _offers_what_is_ruled_out(question, encoding.text):
                unmet = self._wording.phrases.cancelled.format()
                return {"kind": "lost", "candidates": candidates[:1], "unmet": unmet}
            entry["question"] = question.to_dict()
        return entry


def _offers_what_is_ruled_out(question: Question, text: str) -> bool:
    """As "Would you like to block your card?" does after "don't block my card"."""
    return rules_out(text) and question.options[0].label.casefold().split()[0] in text.casefold().split()
