"""Divides a message that holds several requests.

A joint between clauses gets two looks, each a linear score. The first uses only what is already known of the
whole message, and stops most single requests. The second reads each side as a message of its own.
"""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from rasa_topid.clarify.ambiguity import Verdict
from rasa_topid.clarify.clarifier import Clarifier
from rasa_topid.clarify.clauses import Clause, Joint, Span, find_joints, read_clause
from rasa_topid.clarify.examples import base_intent
from rasa_topid.clarify.negation import rules_out
from rasa_topid.encoder import Encoding

WEIGHTS = Path(__file__).parent / "data" / "splitting.json"
"""Each look's weights, with the bias last. `benchmarks/double_requests.py` fits them."""
MAX_CHARACTERS = 1_000
_MOST_JOINTS = 4
_TRAINED_AS_ONE = 0.97
"""A message this close to one of the bot's examples is what the builder called one request."""


@dataclass(frozen=True)
class Part:
    clause: Clause
    encoding: Encoding
    verdict: Verdict
    closeness: float

    @property
    def intent(self) -> str:
        return self.verdict.candidates[0].intent

    @property
    def is_sure(self) -> bool:
        return self.verdict.kind == "sure"

    @property
    def is_ruled_out(self) -> bool:
        # A bot may be sure of "I don't want these e-mails", as a request to unsubscribe.
        return not self.is_sure and rules_out(self.clause.text)


class Splitter:
    """One message. `expected` gives the intents that answer the bot's own question, if it has asked one."""

    def __init__(
        self,
        encoding: Encoding,
        verdict: Verdict,
        clarifier: Clarifier,
        entities: Sequence[Span] = (),
        expected: Callable[[], Sequence[str] | None] = lambda: None,
    ) -> None:
        self._encoding, self._text, self._verdict = encoding, encoding.text, verdict
        self._clarifier, self._judge = clarifier, clarifier.judge
        self._entities, self._expected = entities, expected
        self._parts: dict[Span, Part] = {}
        self._first_looks: dict[Joint, list[float]] = {}

    def requests(self) -> list[Part]:
        """The requests in order, without any that the user ruled out. Empty if the message stands whole."""
        joints = [joint for joint in self.joints() if self._is_promising(joint)]
        joints = sorted(joints, key=lambda joint: -_score("first", self.first_look(joint)))[:_MOST_JOINTS]
        joints.sort(key=lambda joint: joint.start)
        while joints:
            edges = [0, *(edge for joint in joints for edge in (joint.start, joint.end)), len(self._text)]
            parts = [self.part(span) for span in zip(edges[::2], edges[1::2], strict=True)]
            strengths = [self._strength(j, *sides) for j, sides in zip(joints, pairwise(parts), strict=True)]
            if min(strengths) > 0:
                wanted = [part for part in parts if not part.is_ruled_out]
                return wanted if any(map(self._is_known, wanted)) else []
            del joints[strengths.index(min(strengths))]
        return []

    def joints(self) -> list[Joint]:
        """Those that are not inside an entity or an object, as the "and" of "terms and conditions" is."""
        joints = find_joints(self._text) if len(self._text) <= MAX_CHARACTERS else []
        if not joints or self._closeness > _TRAINED_AS_ONE:
            return []
        intents = self._clarifier.open_intents.read(self._encoding).intents
        phrases = [*self._entities, *(intent.object_span for intent in intents)]
        return [j for j in joints if not any(start < j.start and j.end < end for start, end in phrases)]

    def part(self, span: Span) -> Part:
        if span not in self._parts:
            clause = self._clause(span)
            encoding = self._clarifier.encoder.encode(clause.standalone)
            closeness = self._judge.model.closeness(encoding)
            self._parts[span] = Part(clause, encoding, self._judge.assess(encoding), closeness)
        return self._parts[span]

    def could_be_two(self, left: Part, right: Part) -> bool:
        return self._is_known(left) and self._is_known(right) and left.intent != right.intent

    def first_look(self, joint: Joint) -> list[float]:
        if joint not in self._first_looks:
            left, right = self._sides(joint)
            shorter = min(len(clause.standalone.split()) for clause in (left, right))
            self._first_looks[joint] = [
                *(joint.is_stop, joint.is_linked, joint.adds, joint.is_stop and joint.is_linked),
                *(left.asks, right.asks, left.asks and right.asks, bool(left.action and right.action)),
                *(left.has_verb, right.has_verb, left.borrows or right.borrows, right.points_back),
                math.log(1 + shorter),
                self._likeness(joint),
                self._verdict.candidates[0].confidence,
                self._closeness,
            ]
        return self._first_looks[joint]

    def second_look(self, joint: Joint, left: Part, right: Part) -> list[float]:
        chances = [self._judge.model.probabilities(part.encoding) for part in (left, right)]
        return [
            *self.first_look(joint),
            *sorted((left.closeness, right.closeness)),
            *sorted(float(side.max()) for side in chances),
            left.is_sure + right.is_sure,
            float(left.encoding.sentence @ right.encoding.sentence),
            float(np.sqrt(chances[0] * chances[1]).sum()),
        ]

    def _is_promising(self, joint: Joint) -> bool:
        left, right = self._sides(joint)
        if rules_out(left.text) or rules_out(right.text) or joint.adds:
            return True
        return _are_two_orders(joint, left, right) or _score("first", self.first_look(joint)) > 0

    def _strength(self, joint: Joint, left: Part, right: Part) -> float:
        """Above 0 if the joint parts two requests."""
        if left.is_ruled_out or right.is_ruled_out:
            other = right if left.is_ruled_out else left
            return 1.0 if self._is_known(other) and not other.clause.points_back else -math.inf
        if self.could_be_two(left, right):
            if left.is_sure and right.is_sure and _are_two_orders(joint, left.clause, right.clause):
                return 1.0
            return _score("second", self.second_look(joint, left, right))
        holds = (
            self._is_half_unknown(joint, left, right)
            or self._is_repeated(left, right)
            or self._answers_and_asks(joint, left, right)
        )
        return 1.0 if holds else -math.inf

    def _is_half_unknown(self, joint: Joint, left: Part, right: Part) -> bool:
        """ "Block my card and reserve a seat"."""
        known, unknown = (left, right) if self._is_known(left) else (right, left)
        if not self._is_known(known) or unknown.verdict.kind != "lost" or right.clause.points_back:
            return False
        is_request = unknown.clause.asks and (unknown.clause.has_verb or known.is_sure)
        return is_request and (joint.adds or (joint.is_linked and known.clause.asks))

    def _is_repeated(self, left: Part, right: Part) -> bool:
        """ "Send $20 to Ann and send $30 to Bo"."""
        actions = {(part.clause.action or "").lower() for part in (left, right)}
        return (
            len(actions) == 1
            and all(p.is_sure and p.clause.action and p.clause.has_verb for p in (left, right))
            and all(
                any(p.clause.span[0] <= start < p.clause.span[1] for start, _ in self._entities)
                for p in (left, right)
            )
        )

    def _answers_and_asks(self, joint: Joint, left: Part, right: Part) -> bool:
        """ "Yes, and also block my card"."""
        is_added = joint.adds and left.is_sure and self._is_known(right) and left.intent != right.intent
        return is_added and base_intent(left.intent) in (self._expected() or ())

    def _is_known(self, part: Part) -> bool:
        return part.verdict.kind != "lost" and self._judge.can_offer(part.intent)

    def _sides(self, joint: Joint) -> tuple[Clause, Clause]:
        return self._clause((0, joint.start)), self._clause((joint.end, len(self._text)))

    def _clause(self, span: Span) -> Clause:
        return read_clause(self._text, span, self._clarifier.open_intents.read(self._encoding))

    def _likeness(self, joint: Joint) -> float:
        """The cosine between the two sides, as the encoder read them within the whole."""
        states = self._encoding.token_states()
        starts = np.array([start for start, _ in self._encoding.token_spans])
        left, right = states[starts < joint.start].sum(axis=0), states[starts >= joint.end].sum(axis=0)
        return float(left @ right / max(np.linalg.norm(left) * np.linalg.norm(right), 1e-9))

    @cached_property
    def _closeness(self) -> float:
        return self._judge.model.closeness(self._encoding)


def _are_two_orders(joint: Joint, left: Clause, right: Clause) -> bool:
    return bool(left.action and right.action) and (joint.is_linked or not joint.is_stop)


def _score(look: str, features: Sequence[float]) -> float:
    return float(_weights()[look] @ [*features, 1])


@cache
def _weights() -> dict[str, np.ndarray]:
    return {look: np.array(row) for look, row in json.loads(WEIGHTS.read_bytes()).items()}
