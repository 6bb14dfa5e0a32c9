"""Names for groups of messages, and the finer requests inside them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from rasa_topid.clarify.features import unit
from rasa_topid.clarify.phrasing.lexicon import stem
from rasa_topid.discovery.reader import LONGEST_PHRASE, Reader
from rasa_topid.discovery.triage import Distinct

_CANDIDATES = 6
_REQUEST_BONUS = 0.15
_SUPPORT_WEIGHT = 0.4


def centre(members: Sequence[Distinct]) -> np.ndarray:
    return unit(np.sum([member.sentence for member in members], axis=0))


def names(sample: Sequence[Distinct], reader: Reader) -> Iterator[str]:
    """Endless different names, the best first: an action and its object where the messages have them."""
    gists = [reader.gist(member.text) for member in sample]
    requests = _commonest(request for gist in gists for request in gist.requests)
    topics = _commonest(topic for gist in gists for topic in gist.topics)
    if len(sample) == 1:
        ranked = requests
    else:
        middle, texts = centre(sample), [_stems(member.text) for member in sample]

        def merit(name: str) -> float:
            support = np.mean([_stems(name) <= text for text in texts])
            bonus = _REQUEST_BONUS * (name in requests)
            return float(reader.encode(name).sentence @ middle + _SUPPORT_WEIGHT * support + bonus)

        ranked = sorted(dict.fromkeys(requests + topics), key=merit, reverse=True)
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


def _commonest(phrases: Iterable[str]) -> list[str]:
    return [phrase for phrase, _ in Counter(phrases).most_common(_CANDIDATES)]


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, re.findall(r"\w+", text.lower())))
