"""Where a trained bot is in doubt, judged from its own examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rasa_topid import protocol
from rasa_topid.archive import TrainedBot
from rasa_topid.clarify.ambiguity import Candidate, Rates, Verdict
from rasa_topid.clarify.question import Question
from rasa_topid.dialogue.assessment import Assessor, Context
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.stories import Story, Turn
from rasa_topid.discovery.wordings import plain
from rasa_topid.intents.examples import Example

_RIVAL = 0.15
"""The least confidence at which a wrong intent counts as colliding."""
_COLLISION = 0.5
"""The least sum of those confidences at which a pair is listed."""
_SUSPECT = 0.8
"""The least held-out confidence in another intent at which a label is doubted."""
_NEARER = 0.15
"""How much closer a doubted example must be to that intent's three nearest examples than to its own."""


@dataclass(frozen=True)
class Collision:
    examples: dict[str, list[str]]
    """For each of the two intents, its examples that could be taken for the other, the worst first."""
    question: Question | None
    """None where the bot never asks between the two."""

    @property
    def name(self) -> str:
        return " ↔ ".join(self.examples)

    @property
    def size(self) -> int:
        return sum(map(len, self.examples.values()))


@dataclass(frozen=True)
class Suspect:
    """An example that may be mislabelled. `neighbour` is the likelier intent's closest example."""

    text: str
    intent: str
    likelier: str
    neighbour: str
    is_copy: bool


@dataclass(frozen=True)
class ChangedStep:
    story: str
    file: str
    text: str
    intent: str
    change: str


@dataclass(frozen=True)
class Audit:
    examples: int
    intents: int
    stories: int
    expected: Rates
    curve: list[Rates]
    collisions: list[Collision]
    suspects: list[Suspect]
    changed_steps: list[ChangedStep]


def audit(bot: TrainedBot, stories: Sequence[Story]) -> Audit:
    splits = bot.components["AmbiguityDetector"].config.get("split_requests", True)
    judge = bot.clarifier.judge
    judged = list(zip(bot.examples, judge.held_out(), strict=True))
    return Audit(
        examples=len(bot.examples),
        intents=len(judge.model.intents),
        stories=len(stories),
        expected=judge.expected(),
        curve=judge.curve(),
        collisions=_collisions(bot, judged),
        suspects=list(_suspects(bot, judged)),
        changed_steps=list(_changed_steps(bot, stories, Assessor(bot, splits=splits))),
    )


def overrides(found: Audit, bot: TrainedBot, reader: Reader) -> dict[str, Any]:
    """ClarificationPolicy's `labels` and `questions` for each likely pair, with the builder's own kept."""
    labels = dict(bot.wording.labels)
    questions = {frozenset(fixed.intents): (fixed.intents, fixed.text) for fixed in bot.wording.questions}
    for question in (collision.question for collision in found.collisions if collision.question):
        intents = tuple(option.intent for option in question.options)
        questions.setdefault(frozenset(intents), (intents, reader.shown(question.text)))
        for option in question.options:
            label = reader.shown(option.label)
            # The policy refuses one label for two intents.
            if label.casefold() not in map(str.casefold, labels.values()):
                labels.setdefault(option.intent, label)
    fixed = [{"intents": list(intents), "text": text} for intents, text in questions.values()]
    return {"labels": labels, "questions": fixed}


def _collisions(bot: TrainedBot, judged: list[tuple[Example, Verdict]]) -> list[Collision]:
    doubts: dict[tuple[str, ...], list[tuple[float, Example]]] = defaultdict(list)
    for example, verdict in judged:
        for rival in verdict.candidates if verdict.kind != "lost" else ():
            if rival.intent != example.intent and rival.confidence >= _RIVAL:
                doubts[tuple(sorted((example.intent, rival.intent)))].append((rival.confidence, example))
    collisions = []
    weights = {pair: sum(confidence for confidence, _ in found) for pair, found in doubts.items()}
    likely = (pair for pair in doubts if weights[pair] >= _COLLISION)
    for pair in sorted(likely, key=lambda pair: (-len(doubts[pair]), -weights[pair])):
        found = doubts[pair]
        worst_first = [example for _, example in sorted(found, key=lambda doubt: -doubt[0])]
        most_torn = min(found, key=lambda doubt: abs(doubt[0] - 0.5))[1]
        sides = {intent: [e.text for e in worst_first if e.intent == intent] for intent in pair}
        collisions.append(Collision(sides, _question(bot, most_torn.text, pair)))
    return collisions


def _question(bot: TrainedBot, text: str, pair: tuple[str, ...]) -> Question | None:
    clarifier = bot.clarifier
    flows = {bot.flows.twins.get(intent, intent) for intent in pair}
    if len(flows) == 1 or not all(map(clarifier.judge.can_offer, pair)):
        return None
    return clarifier.writer.ask(clarifier.encoder.encode(text), pair, bot.wording)


def _suspects(bot: TrainedBot, judged: list[tuple[Example, Verdict]]) -> Iterator[Suspect]:
    """Texts that stand under two intents, then those that the model and their neighbours place elsewhere."""
    first: dict[str, Example] = {}
    for example in bot.examples:
        earlier = first.setdefault(plain(example.text), example)
        if earlier.intent != example.intent:
            yield Suspect(example.text, example.intent, earlier.intent, earlier.text, is_copy=True)

    doubted = [
        (verdict.candidates[0], position)
        for position, (example, verdict) in enumerate(judged)
        if verdict.kind != "lost"
        and verdict.candidates[0].intent != example.intent
        and verdict.candidates[0].confidence >= _SUSPECT
        # What is out of scope has nothing in common, so each such example is nearer to some other intent.
        and not bot.clarifier.judge.is_out_of_scope(example.intent)
    ]
    vectors = bot.clarifier.encoder.sentences(example.text for example in bot.examples if doubted)
    intents = np.array([example.intent for example in bot.examples])
    for likelier, position in sorted(doubted, key=lambda doubt: -doubt[0].confidence):
        example, likeness = bot.examples[position], vectors @ vectors[position]
        likeness[position] = -1
        nearest = np.where(intents == likelier.intent, likeness, -1).argmax()
        neighbour = bot.examples[nearest].text
        theirs, own = (np.sort(likeness[intents == name])[-3:] for name in (likelier.intent, example.intent))
        # An intent's only example has no fellows to be unlike.
        is_nearer = len(own) > 1 and theirs.mean() - own[own > -1].mean() > _NEARER
        if is_nearer and plain(neighbour) != plain(example.text):
            yield Suspect(example.text, example.intent, likelier.intent, neighbour, is_copy=False)


def _changed_steps(bot: TrainedBot, stories: Sequence[Story], assessor: Assessor) -> Iterator[ChangedStep]:
    for story in stories:
        for turn in story.turns:
            # A form sees its answers first, and a story that expects the fallback knows of us already.
            is_open = not turn.is_in_form and turn.intent != protocol.FALLBACK_INTENT
            if is_open and (change := _change(assessor.assess(turn.text, _context(bot, turn)))):
                yield ChangedStep(story.name, story.file, turn.text, turn.intent, change)


def _context(bot: TrainedBot, turn: Turn) -> Context:
    """The story is taken to pass without us, so its intent is the classifier's choice."""
    # Where every story goes on after an action, that action has asked something.
    is_awaited = bot.flows.awaits_answer(turn.after, asked=True)
    return Context(
        Candidate(turn.intent, 1.0),
        ranking=None if "SemanticClassifier" in bot.components else {turn.intent: 1.0},
        entities=turn.entities,
        expected=lambda: bot.flows.answers[str(turn.after)] if is_awaited else None,
    )


def _change(assessment: dict[str, Any]) -> str | None:
    if "question" in assessment:
        return f"asks: {assessment['question']['text']}"
    if "unmet" in assessment:
        return "falls back"
    if assessment["kind"] == "corrected":
        return f"takes it for {assessment['parts'][0]['candidates'][0]['intent']}"
    if "parts" in assessment:
        return f"serves {len(assessment['parts'])} requests in turn"
    return None
