"""What a bot's stories and rules say about its intents and actions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from rasa_topid import storage

_FILE = "flows.npz"
_VERSION = 1
_TURNS_COMPARED = 3
_ANSWER_INTENTS = {"affirm", "deny", "inform"}


@dataclass(frozen=True)
class Turn:
    """A user's intent and the bot's actions after it. A rule may open with actions alone."""

    intent: str | None
    actions: tuple[str, ...]


@dataclass(frozen=True)
class Story:
    turns: Sequence[Turn]
    is_rule: bool


@dataclass(frozen=True)
class Flows:
    """Empty for a model with no policies."""

    answers: dict[str, list[str]] = field(default_factory=dict)
    """For each action that leaves its flow unfinished, the intents that users go on with."""
    prompts: list[str] = field(default_factory=list)
    """Those actions that ask for something, however they are worded."""
    twins: dict[str, str] = field(default_factory=dict)
    """Intents that the bot treats alike, each mapped to the first of its group."""
    handles_fallback: bool = False

    @classmethod
    def learn(
        cls,
        stories: Sequence[Story],
        *,
        blind_actions: Collection[str],
        slot_intents: Collection[str],
        endings: Collection[str] = (),
        prompts: Collection[str] = (),
    ) -> "Flows":
        """`blind_actions` cannot read the intent, and a slot mapping waits for the `slot_intents`.

        `endings` and `prompts` are the builder's corrections.
        """
        followers: dict[str, list[Turn]] = defaultdict(list)
        for story in stories:
            for turn, following in zip(story.turns, story.turns[1:], strict=False):
                if turn.actions and following.intent:
                    followers[turn.actions[-1]].append(following)
        # A rule is a fragment, so its end says nothing: another rule may go on from there.
        last = (story.turns[-1] for story in stories if story.turns and not story.is_rule)
        ended = {turn.actions[-1] for turn in last if turn.actions} | set(endings)
        unfinished = sorted(followers.keys() - ended | set(prompts))
        return cls(
            answers={
                action: sorted({str(turn.intent) for turn in followers[action]}) for action in unfinished
            },
            prompts=[a for a in unfinished if a in prompts or any(map(_is_answer, followers[a]))],
            twins=_twins(stories, blind_actions, set(slot_intents)),
            handles_fallback=any(turn.intent == "nlu_fallback" for story in stories for turn in story.turns),
        )

    def awaits_answer(self, action: str | None, *, asked: bool) -> bool:
        """Whether the user's next message belongs to `action`. `asked`: it sent a question or buttons."""
        return action in self.prompts or (asked and action in self.answers)

    def save(self, folder: Path) -> None:
        storage.save(folder / _FILE, version=_VERSION, data=asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Flows":
        data, _ = storage.load(folder / _FILE, version=_VERSION)
        return cls(**{own.name: data[own.name] for own in fields(cls)})


Responses = Mapping[tuple[str | None, ...], set[tuple[str, ...]]]
"""What the bot does after an intent, by the intents of the turns since."""


def _is_answer(turn: Turn) -> bool:
    return turn.intent in _ANSWER_INTENTS


def _twins(
    stories: Iterable[Story], blind_actions: Collection[str], slot_intents: set[str]
) -> dict[str, str]:
    responses: dict[str, dict[tuple[str | None, ...], set[tuple[str, ...]]]] = defaultdict(dict)
    for story in stories:
        for position, first in enumerate(story.turns):
            turns = story.turns[position : position + _TURNS_COMPARED]
            for depth, turn in enumerate(turns if first.intent else ()):
                path = tuple(later.intent for later in turns[1 : depth + 1])
                responses[str(first.intent)].setdefault(path, set()).add(turn.actions)

    groups: dict[frozenset[tuple[str, ...]], list[list[str]]] = defaultdict(list)
    for intent, response in sorted(responses.items()):
        # Custom code and slot mappings can tell intents apart where the stories do not.
        if intent in slot_intents or not all(a in blind_actions for turn in response[()] for a in turn):
            continue
        alike = groups[frozenset(response[()])]
        group = next((g for g in alike if all(_agree(response, responses[other]) for other in g)), None)
        if group is None:
            alike.append([intent])
        else:
            group.append(intent)
    return {intent: g[0] for alike in groups.values() for g in alike if len(g) > 1 for intent in g}


def _agree(first: Responses, second: Responses) -> bool:
    return all(first[path] == second[path] for path in first.keys() & second.keys())
