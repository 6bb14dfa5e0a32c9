"""Where a trained bot is in doubt, judged from its own examples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rasa_topid import protocol
from rasa_topid.archive import TrainedBot
from rasa_topid.clarifier import Clarifier
from rasa_topid.discovery.stories import Story, Turn
from rasa_topid.discovery.wordings import plain
from rasa_topid.intents.examples import Example, base_intent
from rasa_topid.judge import Context, Rates
from rasa_topid.message import Clause
from rasa_topid.questions.question import Question

_RIVAL = 0.15
"""The least confidence at which a wrong intent counts as colliding."""
_COLLISION = 0.5
"""The least sum of those confidences at which a pair is listed."""
_SUSPECT = 0.8
"""The least held-out confidence in another intent at which a label is doubted."""
_NEARER = 0.15
"""How much closer a doubted example must be to that intent's three nearest examples than to its own."""
_ENOUGH_EXAMPLES = 8


@dataclass(frozen=True)
class Collision:
    examples: dict[str, list[str]]
    """For each of the two intents, its examples that could be taken for the other, the worst first."""
    question: Question | None
    """None where the bot never asks between the two."""
    remedy: str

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
    place: str = ""
    """Its file and line, where the bot's files are at hand."""


@dataclass(frozen=True)
class Label:
    """The title of an intent's button."""

    intent: str
    text: str
    weakness: str | None
    is_offered: bool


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
    labels: list[Label]
    """Every intent's, the weak ones first."""
    changed_steps: list[ChangedStep]


def audit(bot: TrainedBot, stories: Sequence[Story] = ()) -> Audit:
    clarifier = bot.clarifier
    return Audit(
        examples=len(clarifier.examples),
        intents=len(clarifier.judge.model.intents),
        stories=len(stories),
        expected=clarifier.judge.expected(),
        curve=clarifier.judge.curve(),
        collisions=collisions(clarifier, bot.flows.twins),
        suspects=list(suspects(clarifier)),
        labels=labels(clarifier),
        changed_steps=list(_changed_steps(bot, stories)),
    )


def collisions(bot: Clarifier, twins: Mapping[str, str]) -> list[Collision]:
    """From the model's own beliefs, so that no setting of when to ask changes them."""
    model = bot.judge.model
    doubts: dict[tuple[str, ...], list[tuple[float, str, Clause]]] = defaultdict(list)
    for example, (clause, belief) in zip(model.examples, model.held_out, strict=True):
        for rival in np.flatnonzero(belief.chances >= _RIVAL):
            if model.intents[rival] != example.intent:
                pair = tuple(sorted((example.intent, model.intents[rival])))
                doubts[pair].append((float(belief.chances[rival]), example.intent, clause))
    weights = {pair: sum(chance for chance, _, _ in found) for pair, found in doubts.items()}
    likely = [pair for pair in sorted(doubts) if weights[pair] >= _COLLISION]
    found = []
    for pair in sorted(likely, key=lambda pair: (-len(doubts[pair]), -weights[pair])):
        worst_first = sorted(doubts[pair], key=lambda doubt: -doubt[0])
        sides = {side: [c.message.text for _, intent, c in worst_first if intent == side] for side in pair}
        is_one_flow = len({twins.get(intent, intent) for intent in pair}) == 1
        is_asked = not is_one_flow and all(map(bot.judge.can_offer, pair))
        _, _, most_torn = min(worst_first, key=lambda doubt: abs(doubt[0] - 0.5))
        question = bot.writer.ask(most_torn, pair, bot.wording) if is_asked else None
        found.append(Collision(sides, question, remedy_for(sides, bot.examples, is_one_flow=is_one_flow)))
    return found


def remedy_for(sides: Mapping[str, list[str]], examples: Sequence[Example], *, is_one_flow: bool) -> str:
    """What to do about two intents, given the examples of each that could be taken for the other."""
    if is_one_flow:
        return "Both lead to the same flow, so no user is harmed. Merge them, or leave them."
    texts = {side: [e.text for e in examples if e.intent == side] for side in sides}
    smaller, larger = sorted(sides, key=lambda side: len(texts[side]))
    if copies := set(map(plain, texts[smaller])) & set(map(plain, texts[larger])):
        return f"Keep each text that stands under both ({len(copies)}) under one intent, or delete it."
    if all(2 * len(sides[side]) >= len(texts[side]) for side in sides):
        return (
            "Half or more of either's examples fit both. Merge them, and tell the cases apart by an entity."
        )
    if len(texts[smaller]) < _ENOUGH_EXAMPLES:
        return (
            f"Add examples to {smaller}, which has only {len(texts[smaller])}, in words that {larger} lacks."
        )
    if not all(sides.values()):
        other, source = sorted(sides, key=lambda side: len(sides[side]))
        return f"Move these examples of {source} to {other} if they mean that. If not, add more like them."
    return "Give each example in doubt a twin under the other intent, alike but for the telling words."


def suspects(bot: Clarifier) -> Iterator[Suspect]:
    """Texts that stand under two intents, then those that the model and their neighbours place elsewhere."""
    model, examples = bot.judge.model, bot.judge.model.examples
    first: dict[str, Example] = {}
    for example in examples:
        earlier = first.setdefault(plain(example.text), example)
        if earlier.intent != example.intent:
            yield Suspect(example.text, example.intent, earlier.intent, earlier.text, is_copy=True)

    chances = np.stack([belief.chances for _, belief in model.held_out])
    vectors = np.stack([clause.message.encoding.sentence for clause, _ in model.held_out])
    intents = np.array([example.intent for example in examples])
    for position in np.argsort(-chances.max(axis=1), kind="stable").tolist():
        example, likelier = examples[position], model.intents[chances[position].argmax()]
        # What is out of scope has nothing in common, so each such example is nearer to some other intent.
        is_fine = likelier == example.intent or bot.judge.is_out_of_scope(example.intent)
        if is_fine or chances[position].max() < _SUSPECT:
            continue
        likeness = vectors @ vectors[position]
        likeness[position] = -1
        neighbour = examples[int(np.where(intents == likelier, likeness, -1).argmax())].text
        theirs, own = (np.sort(likeness[intents == name])[-3:] for name in (likelier, example.intent))
        # An intent's only example has no fellows to be unlike.
        is_nearer = len(own) > 1 and theirs.mean() - own[own > -1].mean() > _NEARER
        if is_nearer and plain(neighbour) != plain(example.text):
            yield Suspect(example.text, example.intent, likelier, neighbour, is_copy=False)


def labels(bot: Clarifier) -> list[Label]:
    """A label that no user will see is never weak."""
    weak, found = bot.writer.weak_labels(bot.wording), []
    for intent in bot.judge.model.intents:
        is_offered = bot.judge.can_offer(intent)
        weakness = weak.get(intent) if is_offered else None
        found.append(Label(intent, bot.writer.label(intent, bot.wording), weakness, is_offered))
    return sorted(found, key=lambda label: (not label.weakness, not label.is_offered))


def _changed_steps(bot: TrainedBot, stories: Sequence[Story]) -> Iterator[ChangedStep]:
    for story in stories:
        for turn in story.turns:
            # A form sees its answers first, and a story that expects the fallback knows of us already.
            is_open = not turn.is_in_form and turn.intent != protocol.FALLBACK_INTENT
            if is_open and (change := _change(bot, turn)):
                yield ChangedStep(story.name, story.file, turn.text, turn.intent, change)


def _change(bot: TrainedBot, turn: Turn) -> str | None:
    """The story is taken to pass without us, so its intent is the choice of the bot's own classifier."""
    clarifier, twins = bot.clarifier, bot.flows.twins
    # Where every story goes on after an action, that action has asked something.
    is_awaited = bot.flows.awaits_answer(turn.after, asked=True)
    context = Context(
        expected=bot.flows.answers[str(turn.after)] if is_awaited else None,
        entities=turn.entities,
        ranking=None if "SemanticClassifier" in bot.components else {turn.intent: 1.0},
        twins=twins,
    )
    verdict = clarifier.judge.decide(clarifier.analyser.analyse(turn.text[: protocol.MAX_MESSAGE]), context)
    intents = [candidate.intent for candidate in verdict.candidates]
    if verdict.kind == "ask":
        return f"asks: {clarifier.writer.ask(verdict.clause, intents, clarifier.wording).text}"
    if verdict.kind == "decline":
        return "falls back"
    if verdict.kind == "several":
        return f"serves {len(verdict.parts)} requests in turn"
    return None if turn.intent in (intents[0], base_intent(intents[0])) else f"takes it for {intents[0]}"
