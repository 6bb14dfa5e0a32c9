"""From a log to named groups of the requests that a bot cannot serve."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TypeVar

import numpy as np

from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.findings import Conversation, Doubted, Findings, Group, KnownIntent
from rasa_topid.discovery.gist import gist_of
from rasa_topid.discovery.grouping import SAMPLE, group
from rasa_topid.discovery.log import Utterance
from rasa_topid.discovery.memory import ANCHORS, kept_names
from rasa_topid.discovery.naming import centre, finer_requests, free_name, names, read_sample
from rasa_topid.discovery.novelty import unmet
from rasa_topid.discovery.reader import Reader, masked_start
from rasa_topid.discovery.triage import Distinct, triage
from rasa_topid.discovery.wordings import spread
from rasa_topid.intents.examples import base_intent
from rasa_topid.judge import Judge

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_CONTRASTED = 300
"""A name is chosen to set its group apart from this many of the largest."""
_EXAMPLES = 5
_KNOWN_INTENTS = 12
_CONVERSATIONS, _TURNS = 3, 20


def discover(
    messages: Sequence[Utterance],
    reader: Reader,
    judge: Judge | None = None,
    *,
    intent: str | None = None,
    earlier: Mapping[str, Sequence[str]] = MappingProxyType({}),
) -> Findings:
    """Group what the bot cannot serve, what it takes for `intent`, or with no judge, all messages.

    `earlier` holds the anchors of an earlier run's groups by name. Those groups keep their names, and no
    other group gets one of them.
    """
    fates = _by(distinct := triage(messages, reader, judge), lambda d: d.fate)
    requests = [d for d in distinct if d.fate not in ("skipped", "crisis")]
    if intent:
        inside = (d for d in requests if d.fate != "unmet")
        wanted = [d for d in inside if intent in (d.intent, base_intent(str(d.intent)))]
    else:
        wanted = unmet(requests)
    found = _grouped(wanted, reader, among=() if intent else requests)
    groups = _described(found, messages, reader, earlier)
    grouped = set(wanted)
    doubted = _by((d for d in fates["doubtful"] if not intent and d not in grouped), lambda d: str(d.intent))
    busiest = Counter(
        message.conversation for one in groups for message in one.messages if message.conversation
    )
    conversations = (
        conversation(id_, messages, reader, _TURNS) for id_, _ in busiest.most_common(_CONVERSATIONS)
    )
    return Findings(
        messages=len(messages),
        skipped=_count(fates["skipped"]),
        groups=groups,
        crisis=_messages(fates["crisis"], messages),
        doubted=[Doubted(name, _messages(doubted[name], messages)) for name in _busiest(doubted)],
        has_bot=bool(judge),
        intent=intent,
        known=_known_intents(fates["served"], reader, judge) if judge and not intent else [],
        conversations=[found for found in conversations if len(found.items) > 1],
    )


def conversation(
    conversation_id: str, messages: Sequence[Utterance], reader: Reader, turns: int | None = None
) -> Conversation:
    texts = [message.text for message in messages if message.conversation == conversation_id][:turns]
    items = (request for text in texts for request in gist_of(text, reader).requests)
    return Conversation(conversation_id, texts, list(dict.fromkeys(items)))


def _grouped(wanted: list[Distinct], reader: Reader, among: Sequence[Distinct]) -> list[list[Distinct]]:
    """The largest group first, and in each the most typical message first.

    Other messages fill up the sample. They show where one request ends and its neighbour begins.
    """
    if not wanted:
        return []
    chosen, room = set(wanted), SAMPLE - len(wanted)
    others = [other for other in among if other not in chosen]
    distinct = wanted + (others[:: len(others) // room + 1] if room > 0 else [])
    vectors, counts = np.stack([d.vector for d in distinct]), np.array([d.count for d in distinct])
    labels = dict(zip(distinct, group([d.text for d in distinct], vectors, counts, reader), strict=True))
    found = list(map(_typical_first, _by(wanted, labels.__getitem__).values()))
    return sorted(found, key=lambda members: (-_count(members), -len(members)))


def _typical_first(members: list[Distinct]) -> list[Distinct]:
    middle = centre(members)
    return sorted(members, key=lambda member: -float(member.vector @ middle))


def _described(
    found: list[list[Distinct]],
    log: Sequence[Utterance],
    reader: Reader,
    earlier: Mapping[str, Sequence[str]],
) -> list[Group]:
    centres = np.array([centre(members) for members in found[:_CONTRASTED]])

    def read(position: int) -> tuple[list[str], list[tuple[str, int]]]:
        sample, others = read_sample(found[position], reader), centres[np.arange(len(centres)) != position]
        return names(sample, others, reader), finer_requests(sample, _count(found[position]))

    readings = reader.map(read, range(len(found)), "Naming")
    vectors = [np.stack([member.vector for member in members]) for members in found] if earlier else []
    kept = kept_names(vectors, [ranked[0] for ranked, _ in readings], earlier, reader)
    taken, groups = {name.lower() for name in earlier}, []
    for position, (members, (ranked, requests)) in enumerate(zip(found, readings, strict=True)):
        wordings = [member.text for member in members]
        nearest = Counter(member.intent for member in members if member.intent).most_common(1)
        groups.append(
            Group(
                name=kept.get(position) or free_name(ranked, taken),
                messages=_messages(members, log),
                wordings=wordings,
                examples=_varied(members),
                anchors=[one_line(masked_start(text)) for text in spread(wordings, ANCHORS)],
                requests=requests,
                nearest_intent=nearest[0][0] if nearest else None,
            )
        )
    return groups


def _varied(typical_first: list[Distinct]) -> list[str]:
    """Typical messages that are not too like each other."""
    pool = typical_first[: max(len(typical_first) * 4 // 5, _EXAMPLES)]
    vectors, chosen = np.stack([member.vector for member in pool]), [0]
    typicality = vectors @ centre(pool)
    while len(chosen) < min(_EXAMPLES, len(pool)):
        merit = 0.5 * typicality - (vectors @ vectors[chosen].T).max(axis=1)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return [pool[position].text for position in chosen]


def _known_intents(served: list[Distinct], reader: Reader, judge: Judge) -> list[KnownIntent]:
    by_intent = _by(served, lambda d: str(d.intent))
    known = []
    for intent in list(filter(judge.can_offer, _busiest(by_intent)))[:_KNOWN_INTENTS]:
        size = _count(by_intent[intent])
        if len(requests := finer_requests(read_sample(by_intent[intent], reader), size)) > 1:
            known.append(KnownIntent(intent, size, requests))
    return known


def _messages(members: Iterable[Distinct], log: Sequence[Utterance]) -> list[Utterance]:
    return [log[position] for position in sorted(p for member in members for p in member.positions)]


def _busiest(by_intent: Mapping[str, list[Distinct]]) -> list[str]:
    return sorted(by_intent, key=lambda intent: -_count(by_intent[intent]))


def _count(members: Iterable[Distinct]) -> int:
    return sum(member.count for member in members)


def _by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return found
