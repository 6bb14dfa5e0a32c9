"""What `discover` found. Texts are as given; names, requests and anchors are masked already."""

from dataclasses import dataclass

from rasa_topid.discovery.log import Utterance


@dataclass(frozen=True)
class Group:
    name: str
    """No other group has it, and it stays from run to run."""
    messages: list[Utterance]
    """Every message, repeats too, in the source's order."""
    wordings: list[str]
    """The distinct messages, the most typical first."""
    examples: list[str]
    """A few that show the group's range, the most typical first."""
    anchors: list[str]
    """An even spread of the wordings, by which a later run knows the group again."""
    requests: list[tuple[str, int]]
    """The finer requests inside, with their counts, largest first."""
    nearest_intent: str | None

    @property
    def texts(self) -> list[str]:
        return [message.text for message in self.messages]

    @property
    def size(self) -> int:
        return len(self.messages)

    @property
    def conversations(self) -> int:
        """A message whose conversation is unknown counts as one."""
        ids = [message.conversation for message in self.messages]
        return len(set(ids) - {""}) + ids.count("")

    @property
    def refused(self) -> int:
        """Messages whose users answered "neither"."""
        return sum(bool(m.exchange and m.exchange.outcome == "neither") for m in self.messages)


@dataclass(frozen=True)
class Doubted:
    """Messages that seem to be of a known intent, but that the bot would not serve at once."""

    intent: str
    messages: list[Utterance]


@dataclass(frozen=True)
class KnownIntent:
    intent: str
    size: int
    requests: list[tuple[str, int]]


@dataclass(frozen=True)
class Conversation:
    id: str
    texts: list[str]
    items: list[str]
    """What the user set out to do, in order and without repeats."""


@dataclass(frozen=True)
class Findings:
    messages: int
    skipped: int
    """Clicks and gibberish."""
    groups: list[Group]
    """Largest first."""
    crisis: list[Utterance]
    """Messages about harm to oneself or danger to life. They are in no group."""
    doubted: list[Doubted]
    """Largest first."""
    has_bot: bool
    intent: str | None
    """The known intent whose messages were grouped, in place of the unmet ones."""
    known: list[KnownIntent]
    conversations: list[Conversation]

    @property
    def grouped(self) -> int:
        return sum(group.size for group in self.groups)

    @property
    def title(self) -> str:
        if self.intent:
            return f"Inside {self.intent}"
        return "What users want that the bot cannot do" if self.has_bot else "What users want"

    @property
    def kept(self) -> str:
        """What the grouped messages have in common."""
        if self.intent:
            return f"taken for {self.intent}"
        return "not served" if self.has_bot else "in the source"

    def share(self, messages: int) -> float:
        return messages / max(self.messages, 1)
