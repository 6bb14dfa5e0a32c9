"""The same messages through two models: what each does with them, and every outcome that changed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from itertools import groupby
from typing import Any

import numpy as np

from rasa_topid import protocol
from rasa_topid.clarifier import Clarifier
from rasa_topid.discovery.log import Utterance, is_payload
from rasa_topid.discovery.masking import mask
from rasa_topid.discovery.wordings import plain
from rasa_topid.intents.examples import base_intent

FATES = ("served", "asked", "refused")
_REFUSALS = (protocol.FALLBACK_INTENT, "out_of_scope", "")


@dataclass(frozen=True)
class Outcome:
    """What a bot does with a message. With no intent to run or to offer, it refuses."""

    runs: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()

    @classmethod
    def of_parse(cls, parsed: Mapping[str, Any]) -> "Outcome":
        """From any Rasa model's parse data. Under `observe_only` it is what the bot would have done."""
        if (entry := protocol.ours(parsed)).get("kind"):
            return cls.of_entry(entry)
        name = (parsed.get("intent") or {}).get("name") or ""
        selectors = parsed.get("response_selector") or {}
        selected = (selectors.get(name) or selectors.get("default") or {}).get("response") or {}
        sub_intent = selected.get("intent_response_key") or ""
        return cls.of_intent(sub_intent if base_intent(sub_intent) == name else name)

    @classmethod
    def of_entry(cls, entry: Mapping[str, Any]) -> "Outcome":
        """From the `clarification` entry of the parse data."""
        if parts := [cls.of_entry(part) for part in entry.get("parts") or ()]:
            return cls(sum((part.runs for part in parts), ()), sum((part.offers for part in parts), ()))
        if entry["kind"] in ("torn", "unsure"):
            return cls(offers=tuple(sorted(option["intent"] for option in entry["question"]["options"])))
        return cls.of_intent(entry["candidates"][0]["intent"]) if entry["kind"] == "sure" else cls()

    @classmethod
    def of_intent(cls, intent: str) -> "Outcome":
        return cls() if base_intent(intent) in _REFUSALS else cls(runs=tuple(intent.split("+")))

    @property
    def fate(self) -> str:
        return "asked" if self.offers else "served" if self.runs else "refused"

    def __str__(self) -> str:
        steps = [f"runs {' + '.join(self.runs)}"] * bool(self.runs)
        steps += [f"asks: {' or '.join(self.offers)}"] * bool(self.offers)
        return ", ".join(steps) or "refuses"


@dataclass(frozen=True)
class Case:
    """A distinct message. `label` is its right intent, where that is known."""

    text: str
    count: int = 1
    label: str = ""


@dataclass(frozen=True)
class Run:
    """What one model did with each case."""

    model: str
    intents: Collection[str]
    """Those of its domain."""
    outcomes: Sequence[Outcome]
    clarifies: bool = False
    """Whether it has AmbiguityDetector."""
    only_observes: bool = False

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Run":
        outcomes = [Outcome(tuple(found["runs"]), tuple(found["offers"])) for found in data["outcomes"]]
        return cls(**{**data, "outcomes": outcomes})


class Level(IntEnum):
    """How much a change should worry the builder, the most first."""

    RISKY = 0
    UNSERVED = 1
    OTHER = 2
    BETTER = 3


class Kind(Enum):
    """In the order in which they are shown."""

    WRONG = Level.RISKY, "Now runs the wrong flow"
    REROUTED = Level.RISKY, "Now runs another flow"
    NEWLY_RUN = Level.RISKY, "Now runs a flow, and did not before"
    REFUSED = Level.UNSERVED, "Now refused"
    DROPPED = Level.UNSERVED, "Now served only in part"
    ASKED = Level.UNSERVED, "Now asked about"
    UNASKED = Level.OTHER, "No longer asked about"
    OFFERED = Level.OTHER, "Now asked about, and no longer refused"
    OPTIONS = Level.OTHER, "Asked about with other options"
    BETTER = Level.BETTER, "Better"

    def __init__(self, level: Level, title: str) -> None:
        self.level, self.title = level, title


class _Grade(IntEnum):
    WRONG_FLOW = 0
    MISSED = 1
    OFFERED = 2
    RIGHT = 3


@dataclass(frozen=True)
class Change:
    case: Case
    before: Outcome
    after: Outcome
    kind: Kind
    nearest: str | None = None
    """Of a risky change: the example most like the message, among those of the flow that it now runs."""
    likeness: float = 1.0


@dataclass(frozen=True)
class Side:
    model: str
    counts: dict[str, int]
    """Messages by fate and, where there are labels, those that are `right` and that run a `wrong` flow."""
    only_observes: bool = False


@dataclass(frozen=True)
class Comparison:
    old: Side
    new: Side
    changes: list[Change]
    """The risky first, and among those the least like the examples of the flow that they run."""

    @property
    def messages(self) -> int:
        return sum(self.old.counts[fate] for fate in FATES)

    def count(self, *levels: Level) -> int:
        return sum(change.case.count for change in self.changes if change.kind.level in levels)

    def by_kind(self) -> dict[Kind, list[Change]]:
        kinds = {kind: [change for change in self.changes if change.kind is kind] for kind in Kind}
        return {kind: changes for kind, changes in kinds.items() if changes}

    @property
    def is_risky(self) -> bool:
        return self.count(Level.RISKY) > 0

    @property
    def verdict(self) -> str:
        if not self.changes:
            return f"No outcome changed, of {self.messages:,}."
        parts = [f"{self.count(level):,} {level.name.lower()}" for level in Level if self.count(level)]
        return f"{self.count(*Level):,} of {self.messages:,} outcomes changed: {', '.join(parts)}."


def distinct_cases(messages: Iterable[Case], limit: int | None = None) -> list[Case]:
    """Without repeats and clicks. Of too many, half are the commonest and half are spread over the rest."""
    found: dict[tuple[str, str], Case] = {}
    for case in messages:
        if case.text.strip() and not is_payload(case.text):
            first = found.get(key := (plain(case.text), case.label), replace(case, count=0))
            found[key] = replace(first, count=first.count + case.count)
    cases = sorted(found.values(), key=lambda case: -case.count)
    if limit is None or len(cases) <= limit:
        return cases
    common = limit // 2
    return cases[:common] + [cases[i] for i in np.linspace(common, len(cases) - 1, limit - common, dtype=int)]


def compare(cases: Sequence[Case], old: Run, new: Run, clarifier: Clarifier | None = None) -> Comparison:
    """`clarifier` is the new model's, if it has one. Its examples tell what was taught, and what is odd."""
    known = {*old.intents, *new.intents}
    taught = {plain(example.text): example.intent for example in clarifier.examples} if clarifier else {}
    changes = []
    for case, before, after in zip(cases, old.outcomes, new.outcomes, strict=True):
        if not (_alike(before.runs, after.runs) and _alike(before.offers, after.offers)):
            # What the review page teaches is masked.
            label = case.label or taught.get(plain(case.text)) or taught.get(plain(mask(case.text)))
            kind = _judged(before, after, _wanted(label, known)) if label else _described(before, after)
            changes.append(Change(case, before, after, kind))
    if clarifier:
        changes = _with_nearest(changes, clarifier)
    order = list(Kind)
    changes.sort(key=lambda c: (order.index(c.kind), c.likeness, -c.case.count, c.case.text))
    return Comparison(_side(cases, old, known), _side(cases, new, known), changes)


def observed(messages: Iterable[Utterance]) -> Comparison | None:
    """What a bot did under `observe_only`, beside what it recorded that it would have done."""
    seen: Counter[tuple[str, Outcome, Outcome]] = Counter()
    # The log has each request of a message apart, and they share its record.
    for _, own in groupby((m for m in messages if m.recorded.get("observed")), key=lambda m: id(m.recorded)):
        parts = list(own)
        text = " … ".join(part.text.strip() for part in parts)
        seen[text, Outcome.of_intent(parts[0].label), Outcome.of_entry(parts[0].recorded)] += 1
    if not seen:
        return None
    did, would = [before for _, before, _ in seen], [after for _, _, after in seen]
    cases = [Case(text, count) for (text, _, _), count in seen.items()]
    return compare(cases, Run("What the bot did", (), did), Run("Without observe_only", (), would))


def _alike(first: Sequence[str], second: Sequence[str]) -> bool:
    return not _beyond(first, second) and not _beyond(second, first)


def _beyond(intents: Iterable[str], others: Sequence[str]) -> list[str]:
    """The intents that are not among `others`. A bare `faq` stands for any of its sub-intents."""
    names = {*others, *map(base_intent, others)}
    return [intent for intent in intents if intent not in names and base_intent(intent) not in others]


def _wanted(label: str, known: Collection[str]) -> Outcome:
    """A request that neither model has an intent for is rightly refused."""
    is_known = base_intent(label) in known or all(base_intent(part) in known for part in label.split("+"))
    return Outcome.of_intent(label) if is_known else Outcome()


def _grade(outcome: Outcome, wanted: Outcome) -> _Grade:
    if _beyond(outcome.runs, wanted.runs):
        return _Grade.WRONG_FLOW
    if _beyond(wanted.runs, outcome.runs + outcome.offers):
        return _Grade.MISSED
    return _Grade.OFFERED if outcome.offers else _Grade.RIGHT


def _judged(before: Outcome, after: Outcome, wanted: Outcome) -> Kind:
    if _grade(after, wanted) == _Grade.WRONG_FLOW:
        return Kind.WRONG
    return Kind.BETTER if _grade(after, wanted) > _grade(before, wanted) else _described(before, after)


def _described(before: Outcome, after: Outcome) -> Kind:
    if _beyond(after.runs, before.runs + before.offers):
        return Kind.REROUTED if before.runs else Kind.NEWLY_RUN
    if after.fate == "refused":
        return Kind.REFUSED
    if _beyond(before.runs, after.runs):
        return Kind.ASKED if after.offers else Kind.DROPPED
    if not after.offers:
        return Kind.UNASKED
    return {"refused": Kind.OFFERED, "asked": Kind.OPTIONS, "served": Kind.ASKED}[before.fate]


def _side(cases: Sequence[Case], run: Run, known: Collection[str]) -> Side:
    counts = dict.fromkeys(FATES + ("right", "wrong") * any(case.label for case in cases), 0)
    for case, outcome in zip(cases, run.outcomes, strict=True):
        counts[outcome.fate] += case.count
        if case.label:
            grade = _grade(outcome, _wanted(case.label, known))
            counts["right"] += case.count * (grade == _Grade.RIGHT)
            counts["wrong"] += case.count * (grade == _Grade.WRONG_FLOW)
    return Side(run.model, counts, run.only_observes)


def _with_nearest(changes: Sequence[Change], clarifier: Clarifier) -> list[Change]:
    """A new intent rightly takes many messages. The few that it takes wrongly are unlike its examples."""
    finder = NearestExample(clarifier)
    found = []
    for change in changes:
        flows = _beyond(change.after.runs, change.before.runs) or change.after.runs
        if change.kind.level == Level.RISKY and (nearest := finder.find(change.case.text, flows[0])):
            change = replace(change, nearest=nearest[0], likeness=nearest[1])
        found.append(change)
    return found


class NearestExample:
    """Finds which of an intent's examples a text is most like. An intent is encoded when first asked for."""

    def __init__(self, clarifier: Clarifier) -> None:
        self._clarifier = clarifier
        self._vectors: dict[str, np.ndarray] = {}

    def find(self, text: str, intent: str) -> tuple[str, float] | None:
        """The example and its cosine, or None if the intent has no examples."""
        if not (texts := [example.text for example in self._clarifier.examples if example.intent == intent]):
            return None
        analyse = self._clarifier.analyser.analyse
        if intent not in self._vectors:
            self._vectors[intent] = np.stack([analyse(example).whole.vector for example in texts])
        likeness = self._vectors[intent] @ analyse(text).whole.vector
        return texts[int(likeness.argmax())], float(likeness.max())
