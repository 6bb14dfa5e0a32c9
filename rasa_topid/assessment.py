"""Puts the judge's verdict into words and JSON: the question or refusal, and the entities that stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rasa_topid import protocol
from rasa_topid.heads import Role, Safety, Stance
from rasa_topid.intents.examples import Entity
from rasa_topid.intents.scorer import Belief
from rasa_topid.judge import Context, Judge, Verdict
from rasa_topid.message import Clause, Message
from rasa_topid.questions.question import Question
from rasa_topid.questions.refusals import refusal
from rasa_topid.questions.wording import Wording
from rasa_topid.questions.writer import QuestionWriter
from rasa_topid.request import Assessment, EntityData, Request, kind_of, span_of


@dataclass(frozen=True)
class Assessor:
    judge: Judge
    writer: QuestionWriter
    wording: Wording

    def unread(self, text: str) -> Request | None:
        """The request for a text that needs no analysis: a click on our buttons, or one past the limit."""
        if protocol.read_click(text):
            return Request(text, [], {"kind": "click"})
        if len(text) > protocol.MAX_MESSAGE:
            limit = self.wording.phrases.too_long.format(limit=f"{protocol.MAX_MESSAGE:,}")
            return Request(text, [], {"kind": "too_long", "unmet": limit})
        return None

    def assess(
        self,
        message: Message,
        entities: Sequence[EntityData],
        context: Context,
        *,
        alone: Belief | None = None,
        in_form: bool = False,
    ) -> Request:
        """The request keeps those of the message's `entities` that stand. `alone` is as for the judge."""
        verdict = self.judge.decide(message, replace(context, entities=placed(entities)), alone)
        request = Request(message.text, list(entities), self.describe(verdict), message=message)
        if request.intent and message.safety == Safety.CRISIS:
            request.assessment["reason"] = "crisis"
        previous = context.previous
        if in_form or (previous and request.intent == previous.intent and message.follow_up_chance > 0.5):
            request.assessment["continues"] = True
        # An intent for ruling things out, such as "no onions", needs to know what is ruled out.
        if verdict.kind == "run" and verdict.clause.stance == Stance.RULES_OUT:
            return request
        if request.kind == "several":
            kept = [entity for clause in message.clauses for entity in standing(entities, clause)]
            return replace(request, entities=[entity for entity in entities if entity in kept])
        # An answer may give its details in any clause.
        is_request = verdict.kind in ("run", "ask") and self.judge.can_offer(verdict.candidates[0].intent)
        return replace(
            request,
            entities=standing(entities, verdict.clause if is_request and not in_form else message.whole),
        )

    def describe(self, verdict: Verdict, *, is_part: bool = False) -> Assessment:
        if verdict.parts and all(part.kind == "decline" for part in verdict.parts):
            # With nothing to serve, one refusal names them all.
            unmet = tuple(request for part in verdict.parts for request in part.unmet)
            return self.describe(replace(verdict.parts[0], unmet=unmet, reason="unmet"))
        if verdict.kind == "several":
            return {"kind": "several", "parts": [self.describe_part(part) for part in verdict.parts]}
        candidates = [{"intent": c.intent, "confidence": float(c.confidence)} for c in verdict.candidates]
        if verdict.kind == "run":
            return {"kind": "sure", "candidates": candidates}
        if verdict.kind == "decline":
            words = refusal(verdict, self.wording, is_part=is_part)
            return {"kind": "lost", "candidates": candidates, "reason": verdict.reason, "unmet": words}
        question = self.writer.ask(verdict.clause, [c.intent for c in verdict.candidates], self.wording)
        return asking(question) | {"candidates": candidates}

    def describe_part(self, verdict: Verdict) -> Assessment:
        part = self.describe(verdict, is_part=True) | {"span": list(verdict.clause.span)}
        if other := _clause_with_object(verdict.clause):
            part["object_span"] = list(other.span)
        return part


def asking(question: Question) -> Assessment:
    """The assessment of a request that needs this question."""
    return {"kind": "torn" if len(question.options) > 1 else "unsure", "question": question.to_dict()}


def placed(entities: Sequence[EntityData]) -> list[Entity]:
    """Those that stand in the text, as the judge takes them."""
    return [Entity(entity["entity"], *span) for entity in entities if (span := span_of(entity))]


def standing(entities: Sequence[EntityData], clause: Clause) -> list[EntityData]:
    """Those that the clause does not take back. One in its background gives way to one in the request."""
    held = [entity for entity in entities if not (span := span_of(entity)) or clause.holds(span)]
    if len(held) < 2:
        return held
    in_background = [_is_background(entity, clause.message) for entity in held]
    main = {kind_of(entity) for entity, is_aside in zip(held, in_background, strict=True) if not is_aside}
    return [
        e for e, is_aside in zip(held, in_background, strict=True) if not (is_aside and kind_of(e) in main)
    ]


def _is_background(entity: EntityData, message: Message) -> bool:
    span = span_of(entity)
    tokens = zip(message.encoding.token_spans, message.roles, strict=True)
    return (
        span is not None
        and next((role for (_, end), role in tokens if end > span[0]), None) == Role.BACKGROUND
    )


def _clause_with_object(clause: Clause) -> Clause | None:
    """The other clause whose object this one shares: "block" in "block and replace my credit card"."""
    objects = [intent.object_span for intent in clause.open_intents]
    if any(map(clause.holds, objects)):
        return None
    return next((other for other in clause.message.clauses if any(map(other.holds, objects))), None)
