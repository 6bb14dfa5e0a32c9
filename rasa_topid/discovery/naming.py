"""Names for groups of messages, and the finer requests inside them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from rasa_topid.clarify.features import unit
from rasa_topid.clarify.phrasing.lexicon import stem
from rasa_topid.discovery.reader import LONGEST_PHRASE, Reader
from rasa_topid.discovery.triage import Distinct

_TYPICAL = 0.12
"""The share of a group's messages from which a phrase is typical of it."""
_REQUEST_BONUS, _TROUBLE_BONUS = 0.2, 0.1
_SUPPORT_WEIGHT = 0.25


def centre(members: Sequence[Distinct]) -> np.ndarray:
    return unit(np.sum([member.sentence for member in members], axis=0))


def names(sample: Sequence[Distinct], reader: Reader) -> Iterator[str]:
    """Endless different names, the best first: an action and its object where the messages have them."""
    ranked = _ranked(sample, reader) if len(sample) > 1 else list(reader.gist(sample[0].text).requests)
    ranked = ranked or [reader.shown(sample[0].text).lower()[:LONGEST_PHRASE].rstrip(" .?!") or "blank"]
    yield from ranked
    yield from (f"{ranked[0]} ({number})" for number in count(2))


def finer_requests(sample: Sequence[Distinct], messages: int, reader: Reader) -> list[tuple[str, int]]:
    """The sample's requests, commonest first, with their counts scaled to all the `messages`."""
    counts: Counter[frozenset[str]] = Counter()
    spelling: dict[frozenset[str], str] = {}
    for member in sample:
        for request in reader.gist(member.text).requests:
            counts[_stems(request)] += member.count
            spelling.setdefault(_stems(request), request)
    scale = messages / sum(member.count for member in sample)
    return [(spelling[stems], round(scale * found)) for stems, found in counts.most_common()]


def intent_name(name: str, taken: set[str]) -> str:
    """The name as an intent that is not `taken` yet. It is added to those."""
    base = "_".join(re.findall(r"[^\W_]+", name.lower().replace("'", ""))) or "request"
    free = next(n for n in (base if n == 1 else f"{base}_{n}" for n in count(1)) if n not in taken)
    taken.add(free)
    return free


def _ranked(sample: Sequence[Distinct], reader: Reader) -> list[str]:
    """Requests, topics, and topics with their state, by how well each stands for the messages."""
    gists = [reader.gist(member.text) for member in sample]
    requests = Counter(request for gist in gists for request in gist.requests)
    topics = _commonest(Counter(topic for gist in gists for topic in gist.topics), 4)
    states = Counter(state for gist in gists for state in gist.states)
    troubles = [
        f"{topic} {state}" if state.startswith("not ") else f"{state} {topic}"
        for state in _commonest(states, 2)
        for topic in topics[:2]
        if states[state] > len(sample) * _TYPICAL and not _stems(state) <= _stems(topic)
    ]
    middle, texts = centre(sample), [_stems(member.text) for member in sample]

    def merit(name: str) -> float:
        words = _stems(name)
        support = np.mean([len(words & text) / max(len(words), 1) for text in texts])
        is_asked_for = min(requests[name] / (len(sample) * _TYPICAL), 1)
        bonus = _REQUEST_BONUS * is_asked_for + _TROUBLE_BONUS * (name in troubles)
        return float(reader.encode(name).sentence @ middle + _SUPPORT_WEIGHT * support + bonus)

    return sorted(dict.fromkeys(_commonest(requests, 5) + troubles + topics), key=merit, reverse=True)


def _commonest(phrases: Counter[str], most: int) -> list[str]:
    return [phrase for phrase, _ in phrases.most_common(most)]


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, re.findall(r"\w+", text.lower())))
