"""The groups that `discover` found, as the builder's decisions leave them, with their trends over weeks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import zip_longest
from math import sqrt

from rasa_topid.discovery.findings import Group
from rasa_topid.discovery.log import Utterance
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.review.decisions import Decisions, fingerprint
from rasa_topid.discovery.wordings import plain

_WEEK = timedelta(weeks=1)
_MOST_WEEKS = 8
_SIGNIFICANT = 2
"""Standard deviations. A smaller rise or fall comes about by chance in most weeks."""
MOST_EXAMPLES = 50
"""More would outweigh the other intents of a usual bot."""
_LONGEST_EXAMPLE = 400
"""Characters. A longer message is mostly background."""


@dataclass(frozen=True)
class Line:
    """Messages that read the same once they are masked."""

    text: str
    shown: str
    key: str
    """Their `fingerprint`."""
    messages: list[Utterance]


def lines_of(messages: Iterable[Utterance], reader: Reader, order: Sequence[str] = ()) -> list[Line]:
    """In the `order` of their texts where that is given, and else the commonest first."""
    copies = defaultdict(list)
    for message in messages:
        copies[plain(reader.shown(message.text))].append(message)
    ranks = {plain(text): rank for rank, text in enumerate(order)}
    ranked = sorted(copies.values(), key=lambda own: (ranks.get(plain(own[0].text), 0), -len(own)))
    return [Line(own[0].text, reader.shown(own[0].text), fingerprint(own[0].text), own) for own in ranked]


def conversations(messages: Sequence[Utterance]) -> int:
    """A message with no conversation counts as one."""
    return len({m.conversation for m in messages if m.conversation}) + sum(
        not m.conversation for m in messages
    )


class Weeks:
    """Whole weeks, counted back from the log's last message, so that none looks quiet for being cut short."""

    def __init__(self, messages: Sequence[Utterance]) -> None:
        times = [message.time for message in messages if message.time]
        self.end = max(times, default=None)
        # A log of a month's days is up to a day short of its last week.
        whole = (max(times) - min(times) + timedelta(days=1)) // _WEEK if times else 0
        self.count = min(whole, _MOST_WEEKS) if whole > 1 else 0
        self._traffic = self.of(messages)

    def of(self, messages: Iterable[Utterance]) -> list[int]:
        """The conversations in each week, the oldest first."""
        by_age = defaultdict(list)
        for message in messages:
            if message.time and self.end:
                by_age[(self.end - message.time) // _WEEK].append(message)
        return [conversations(by_age[age]) for age in reversed(range(self.count))]

    def growth(self, weeks: Sequence[int]) -> float:
        """How far the later half is above what all traffic would give it, in standard deviations."""
        half = (self.count + 1) // 2
        share = sum(self._traffic[half:]) / max(sum(self._traffic), 1)
        spread = sqrt(sum(weeks) * share * (1 - share))
        return (sum(weeks[half:]) - share * sum(weeks)) / spread if spread else 0.0


@dataclass(frozen=True)
class Request:
    """A group, with those that were merged into it. Its counts leave out what was unticked."""

    name: str
    title: str
    groups: list[Group]
    lines: list[Line]
    is_dismissed: bool
    unticked: Collection[str]
    calendar: Weeks

    @cached_property
    def ticked(self) -> list[Line]:
        return [line for line in self.lines if line.key not in self.unticked]

    @cached_property
    def messages(self) -> list[Utterance]:
        return [message for line in self.ticked for message in line.messages]

    @cached_property
    def conversations(self) -> int:
        return conversations(self.messages)

    @cached_property
    def weeks(self) -> list[int]:
        return self.calendar.of(self.messages)

    @property
    def growth(self) -> float:
        return self.calendar.growth(self.weeks)

    @property
    def trend(self) -> str:
        """One of "new", "rising", "falling" and ""."""
        if abs(self.growth) < _SIGNIFICANT:
            return ""
        is_new = not any(self.weeks[: len(self.weeks) // 2])
        return "falling" if self.growth < 0 else "new" if is_new else "rising"

    @property
    def nearest_intent(self) -> str | None:
        return max(self.groups, key=lambda group: group.size).nearest_intent

    def example_texts(self) -> list[str]:
        """The ticked messages, or an even spread of them, with the most typical first."""
        fit = [line.shown for line in self.ticked if len(line.shown) <= _LONGEST_EXAMPLE]
        count = min(len(fit), MOST_EXAMPLES)
        return [fit[step * len(fit) // count] for step in range(count)]

    def added_to(self, untrained: dict[str, str]) -> str | None:
        """The intent that has most of these as examples, among those that the model has not seen yet."""
        if not untrained:
            return None
        texts = self.example_texts()
        intents = Counter(untrained[key] for key in map(plain, texts) if key in untrained)
        return intents.most_common(1)[0][0] if 2 * intents.total() > len(texts) else None


class Unmet:
    def __init__(self, groups: Sequence[Group], log: Sequence[Utterance], reader: Reader) -> None:
        self.groups = {group.name: group for group in groups}
        self.calendar = Weeks(log)
        self._lines = {group.name: lines_of(group.messages, reader, group.wordings) for group in groups}

    def requests(self, decisions: Decisions) -> dict[str, Request]:
        """By name, those of the most conversations first."""
        merged = defaultdict(list)
        for group in self.groups.values():
            merged[decisions.head(group.name)].append(group)
        found = []
        for name, groups in merged.items():
            in_turns = zip_longest(*(self._lines[group.name] for group in groups))
            lines = [line for turn in in_turns for line in turn if line]
            title, is_dismissed = decisions.title(name), decisions.is_dismissed(name)
            found.append(Request(name, title, groups, lines, is_dismissed, decisions.unticked, self.calendar))
        return {request.name: request for request in sorted(found, key=lambda r: -r.conversations)}
