"""From a log to named groups of the requests that a bot cannot serve."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from rasa_topid.clarify.ambiguity import AmbiguityJudge
from rasa_topid.discovery.findings import Conversation, Findings, Group, KnownIntent
from rasa_topid.discovery.grouping import SAMPLE, group
from rasa_topid.discovery.log import Message
from rasa_topid.discovery.naming import centre, finer_requests, names
from rasa_topid.discovery.novelty import unmet
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.triage import Distinct, triage
from rasa_topid.intents.examples import base_intent

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_FEWEST_READ, _MOST_READ = 10, 60
_EXAMPLES = 5
_KNOWN_INTENTS = 12
_CONVERSATIONS, _TURNS = 3, 20


def discover(
    messages: Sequence[Message],
    reader: Reader,
    judge: AmbiguityJudge | None = None,
    *,
    intent: str | None = None,
) -> Findings:
    """Group what the bot cannot serve, what it takes for `intent`, or with no judge, all messages."""
    distinct = triage(messages, reader, judge)
    if intent:
        inside = (d for d in distinct if d.fate in ("served", "doubtful") and d.intent)
        found = _grouped([d for d in inside if intent in (d.intent, base_intent(str(d.intent)))], reader)
    else:
        found = _grouped(unmet(distinct), reader, among=[d for d in distinct if d.fate != "skipped"])
    found.sort(key=lambda members: (-_count(members), -len(members)))
    unread = [m.text for members in found for m in _sample(members, reader) if not reader.has_read(m.text)]
    reader.map(reader.gist, unread, "Naming")
    taken: set[str] = set()
    groups = [_describe(members, messages, reader, taken) for members in reader.track(found, "Naming")]
    grouped = (messages[position] for members in found for member in members for position in member.positions)
    busiest = Counter(message.conversation for message in grouped if message.conversation)
    conversations = (
        conversation(id_, messages, reader, _TURNS) for id_, _ in busiest.most_common(_CONVERSATIONS)
    )
    return Findings(
        messages=len(messages),
        skipped=_count(d for d in distinct if d.fate == "skipped"),
        groups=groups,
        has_bot=bool(judge),
        intent=intent,
        known=_known_intents(distinct, reader, judge) if judge and not intent else [],
        conversations=[found for found in conversations if len(found.items) > 1],
    )


def conversation(
    conversation_id: str, messages: Sequence[Message], reader: Reader, turns: int | None = None
) -> Conversation:
    texts = [message.text for message in messages if message.conversation == conversation_id][:turns]
    items = (request for text in texts for request in reader.gist(text).requests)
    return Conversation(conversation_id, texts, list(dict.fromkeys(items)))


def _grouped(wanted: list[Distinct], reader: Reader, among: Sequence[Distinct] = ()) -> list[list[Distinct]]:
    """Other messages fill up the sample. They show where one request ends and its neighbour begins."""
    if not wanted:
        return []
    chosen, room = set(wanted), SAMPLE - len(wanted)
    others = [other for other in among if other not in chosen]
    distinct = wanted + (others[:: len(others) // room + 1] if room > 0 else [])
    sentences, counts = np.stack([d.sentence for d in distinct]), np.array([d.count for d in distinct])
    labels = dict(zip(distinct, group([d.text for d in distinct], sentences, counts, reader), strict=True))
    return list(_by(wanted, labels.__getitem__).values())


def _describe(members: list[Distinct], log: Sequence[Message], reader: Reader, taken: set[str]) -> Group:
    middle = centre(members)
    members = sorted(members, key=lambda member: -float(member.sentence @ middle))
    sample = _sample(members, reader)
    name = next(name for name in names(sample, reader) if name not in taken)
    taken.add(name)
    messages = [log[position] for position in sorted(p for member in members for p in member.positions)]
    nearest = Counter(member.intent for member in members if member.intent).most_common(1)
    return Group(
        name=name,
        texts=[message.text for message in messages],
        wordings=[member.text for member in members],
        examples=_varied(members),
        requests=finer_requests(sample, len(messages), reader),
        nearest_intent=nearest[0][0] if nearest else None,
        refused=sum(bool(m.exchange and m.exchange.outcome == "neither") for m in messages),
    )


def _sample(members: list[Distinct], reader: Reader) -> list[Distinct]:
    """Those that were read closely for grouping, or an even spread if they are few."""
    read = [member for member in members if reader.has_read(member.text)]
    if len(read) >= min(len(members), _FEWEST_READ):
        return read
    return members[:: len(members) // _MOST_READ + 1]


def _varied(typical_first: list[Distinct]) -> list[str]:
    """Typical messages that are not too like each other."""
    pool = typical_first[: max(len(typical_first) * 4 // 5, _EXAMPLES)]
    vectors, chosen = np.stack([member.sentence for member in pool]), [0]
    typicality = vectors @ centre(pool)
    while len(chosen) < min(_EXAMPLES, len(pool)):
        merit = 0.5 * typicality - (vectors @ vectors[chosen].T).max(axis=1)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return [pool[position].text for position in chosen]


def _known_intents(distinct: list[Distinct], reader: Reader, judge: AmbiguityJudge) -> list[KnownIntent]:
    served = _by((d for d in distinct if d.fate == "served"), lambda d: str(d.intent))
    busiest = sorted(filter(judge.can_offer, served), key=lambda name: -_count(served[name]))
    known = []
    for intent in busiest[:_KNOWN_INTENTS]:
        size = _count(served[intent])
        if len(requests := finer_requests(_sample(served[intent], reader), size, reader)) > 1:
            known.append(KnownIntent(intent, size, requests))
    return known


def _count(members: Iterable[Distinct]) -> int:
    return sum(member.count for member in members)


def _by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return found
