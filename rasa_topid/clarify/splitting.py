"""Divides a message that holds several requests.

A joint between clauses gets two looks, each a linear score. The first uses only what is already known of the
whole message, and stops most single requests. The second reads each side as a message of its own.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from rasa_topid.clarify.ambiguity import Verdict
from rasa_topid.clarify.clarifier import Clarifier
from rasa_topid.clarify.clauses import Clause, Joint, Span, find_joints, read_clause
from rasa_topid.clarify.negation import rules_out
from rasa_topid.encoder import CustomEncoder, Encoding
from rasa_topid.intents.examples import base_intent
from rasa_topid.open_intents.model import Reading

WEIGHTS = Path(__file__).parent / "data" / "splitting.json"
"""Each look's weights, with the bias last. `benchmarks/double_requests.py` fits them."""
MAX_CHARACTERS = 1_000
# Rasa parses on its event loop, so the work on one message is bounded.
_MOST_TRIES, _MOST_PARTS_READ = 3, 20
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


@dataclass(frozen=True)
class Cut:
    joint: Joint
    left: Clause
    right: Clause
    first_look: list[float]

    @property
    def parts_two_orders(self) -> bool:
        return bool(self.left.action and self.right.action) and (
            self.joint.is_linked or not self.joint.is_stop
        )

    @property
    def is_promising(self) -> bool:
        has_refusal = rules_out(self.left.text) or rules_out(self.right.text)
        return has_refusal or self.joint.adds or self.parts_two_orders or _score("first", self.first_look) > 0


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
        self._joints = find_joints(self._text) if len(self._text) <= MAX_CHARACTERS else []
        self._parts_read = 0

    def requests(self) -> list[Part]:
        """The requests in order, without any that the user ruled out. Empty if the message stands whole."""
        parts = self._divide(self.whole) if self._joints else []
        wanted = [part for part in parts if not part.is_ruled_out]
        return wanted if len(parts) > 1 and any(map(self._is_known, wanted)) else []

    @cached_property
    def whole(self) -> Part:
        closeness = self._judge.model.closeness(self._encoding)
        return Part(self._clause(0, len(self._text)), self._encoding, self._verdict, closeness)

    def cuts(self, part: Part) -> Iterator[Cut]:
        """At each joint that is not inside an entity or an object, as that of "terms and conditions" is."""
        start, end = part.clause.span
        phrases = [*self._entities, *(intent.object_span for intent in self._reading.intents)]
        for joint in self._joints if part.closeness < _TRAINED_AS_ONE else ():
            is_in_a_phrase = any(first < joint.start and joint.end < last for first, last in phrases)
            if start < joint.start and joint.end < end and not is_in_a_phrase:
                left, right = self._clause(start, joint.start), self._clause(joint.end, end)
                yield Cut(joint, left, right, self._first_look(part, joint, left, right))

    def read(self, clause: Clause) -> Part:
        self._parts_read += 1
        encoding = self._clarifier.encoder.encode(clause.standalone)
        return Part(clause, encoding, self._judge.assess(encoding), self._judge.model.closeness(encoding))

    def could_be_two(self, left: Part, right: Part) -> bool:
        return self._is_known(left) and self._is_known(right) and left.intent != right.intent

    def second_look(self, cut: Cut, left: Part, right: Part) -> list[float]:
        chances = [self._judge.model.probabilities(part.encoding) for part in (left, right)]
        return [
            *cut.first_look,
            *sorted((left.closeness, right.closeness)),
            *sorted(float(side.max()) for side in chances),
            left.is_sure + right.is_sure,
            float(left.encoding.sentence @ right.encoding.sentence),
            float(np.sqrt(chances[0] * chances[1]).sum()),
        ]

    def _divide(self, part: Part) -> list[Part]:
        cuts = sorted(self.cuts(part), key=lambda cut: -_score("first", cut.first_look))
        for cut in [cut for cut in cuts if cut.is_promising][:_MOST_TRIES]:
            if self._parts_read >= _MOST_PARTS_READ:
                break
            left, right = self.read(cut.left), self.read(cut.right)
            if self._holds(cut, left, right):
                return [*self._divide(left), *self._divide(right)]
        return [part]

    def _first_look(self, part: Part, joint: Joint, left: Clause, right: Clause) -> list[float]:
        meanings = np.array([self._meaning(clause) for clause in (left, right)])
        first, second = (self._judge.model.likeness(meaning[None]) for meaning in meanings)
        return [
            *(joint.is_stop, joint.is_linked, joint.adds, joint.is_stop and joint.is_linked),
            *(left.asks, right.asks, left.asks and right.asks, bool(left.action and right.action)),
            *(left.has_verb, right.has_verb, left.borrows or right.borrows, right.points_back),
            math.log(1 + min(len(clause.standalone.split()) for clause in (left, right))),
            float(meanings[0] @ meanings[1]),
            *sorted((float(first.max()), float(second.max()))),
            float((first + second).max()),
            part.verdict.candidates[0].confidence,
            part.closeness,
        ]

    def _holds(self, cut: Cut, left: Part, right: Part) -> bool:
        if left.is_ruled_out or right.is_ruled_out:
            other = right if left.is_ruled_out else left
            # In "don't cancel my order and my subscription", the refusal covers both.
            stands_alone = other.clause.has_verb and not (left.clause.borrows or right.clause.borrows)
            return stands_alone and self._is_known(other) and not other.clause.points_back
        if self.could_be_two(left, right):
            is_plain = left.is_sure and right.is_sure and cut.parts_two_orders
            return is_plain or _score("second", self.second_look(cut, left, right)) > 0
        return (
            self._is_half_unknown(cut.joint, left, right)
            or self._is_repeated(left, right)
            or self._answers_and_asks(cut.joint, left, right)
        )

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

    def _clause(self, start: int, end: int) -> Clause:
        return read_clause(self._text, (start, end), self._reading)

    def _meaning(self, clause: Clause) -> np.ndarray:
        """Its sentence vector, as the encoder read it within the whole message."""
        if isinstance(self._clarifier.encoder, CustomEncoder):  # whose sentences are not made of our tokens
            return self._clarifier.encoder.encode(clause.text).sentence
        first, last = np.searchsorted([start for start, _ in self._encoding.token_spans], clause.span)
        total = self._encoding.token_states()[first:last].sum(axis=0)
        return np.asarray(total / max(np.linalg.norm(total), 1e-9))

    @property
    def _reading(self) -> Reading:
        return self._clarifier.open_intents.read(self._encoding)


def _score(look: str, features: Sequence[float]) -> float:
    return float(_weights()[look] @ [*features, 1])


@cache
def _weights() -> dict[str, np.ndarray]:
    return {look: np.array(row) for look, row in json.loads(WEIGHTS.read_bytes()).items()}
