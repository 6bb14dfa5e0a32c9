"""Names for groups of messages, and the finer requests inside them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.gist import LONGEST_PHRASE, Gist, gist_of
from rasa_topid.discovery.reader import Reader, masked_start
from rasa_topid.discovery.triage import Distinct
from rasa_topid.discovery.wordings import spread
from rasa_topid.encoder import unit
from rasa_topid.lexicon import stem

Sample = Sequence[tuple[Distinct, Gist]]

_MOST_READ = 40
_TYPICAL = 0.12
"""The share of a group's messages from which a phrase is typical of it."""
_REQUEST_BONUS = 0.2
_SUPPORT_WEIGHT = 0.25


def centre(members: Sequence[Distinct]) -> np.ndarray:
    return unit(np.sum([member.vector for member in members], axis=0))


def read_sample(members: Sequence[Distinct], reader: Reader) -> Sample:
    return [(member, gist_of(member.text, reader)) for member in spread(members, _MOST_READ)]


def names(sample: Sample, reader: Reader) -> list[str]:
    """Names for a group, the best first: an action and its object where the messages ask for one."""
    (first, gist), *others = sample
    as_typed = one_line(masked_start(first.text)).lower()[:LONGEST_PHRASE].rstrip(" .?!") or "blank"
    return [*(_ranked(sample, reader) if others else gist.requests), as_typed]


def free_name(ranked: Sequence[str], taken: set[str]) -> str:
    """The best name that is not `taken` yet, whatever its case. It is added to those."""
    numbered = (f"{ranked[0]} ({number})" for number in count(2))
    name = next(name for name in chain(ranked, numbered) if name.lower() not in taken)
    taken.add(name.lower())
    return name


def finer_requests(sample: Sample, messages: int) -> list[tuple[str, int]]:
    """The sample's requests, commonest first, with their counts scaled to all the `messages`."""
    counts: Counter[frozenset[str]] = Counter()
    spelling: dict[frozenset[str], str] = {}
    for member, gist in sample:
        for request in gist.requests:
            counts[_stems(request)] += member.count
            spelling.setdefault(_stems(request), request)
    scale = messages / sum(member.count for member, _ in sample)
    return [(spelling[stems], round(scale * found)) for stems, found in counts.most_common()]


def intent_name(name: str, taken: set[str]) -> str:
    """The name as an intent that is not `taken` yet. It is added to those."""
    base = "_".join(re.findall(r"[^\W_]+", name.lower().replace("'", ""))) or "request"
    free = next(n for n in (base if n == 1 else f"{base}_{n}" for n in count(1)) if n not in taken)
    taken.add(free)
    return free


def _ranked(sample: Sample, reader: Reader) -> list[str]:
    """Requests, topics and headlines, by how well each stands for the messages."""
    gists = [gist for _, gist in sample]
    requests = Counter(request for gist in gists for request in gist.requests)
    topics = _commonest(Counter(topic for gist in gists for topic in gist.topics), 4)
    headlines = [gist.headline for gist in gists if 0 < len(gist.headline.split()) <= 4][:8]
    middle, texts = centre([member for member, _ in sample]), [_stems(m.text[:1000]) for m, _ in sample]

    def merit(name: str) -> float:
        words = _stems(name)
        support = np.mean([len(words & text) / max(len(words), 1) for text in texts])
        bonus = _REQUEST_BONUS * min(requests[name] / (len(sample) * _TYPICAL), 1)
        return float(reader.analyse(name).encoding.sentence @ middle + _SUPPORT_WEIGHT * support + bonus)

    return sorted(dict.fromkeys(_commonest(requests, 5) + headlines + topics), key=merit, reverse=True)


def _commonest(phrases: Counter[str], most: int) -> list[str]:
    return [phrase for phrase, _ in phrases.most_common(most)]


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, re.findall(r"\w+", text.lower())))
