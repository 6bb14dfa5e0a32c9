"""Names for groups of messages, and the finer requests inside them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count
from statistics import fmean

import numpy as np

from rasa_topid import english
from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.gist import LONGEST_PHRASE, Gist, gist_of, is_framing
from rasa_topid.discovery.proper_names import name_spans
from rasa_topid.discovery.reader import READ_CHARACTERS, Reader, masked_start
from rasa_topid.discovery.triage import Distinct
from rasa_topid.discovery.wordings import spread
from rasa_topid.encoder import unit
from rasa_topid.lexicon import stem

Sample = Sequence[tuple[Distinct, Gist]]

_MOST_READ = 40
_CANDIDATES = 12
_REQUESTS = 3
# A name's merit is its cosine to the group's centre, and these.
_CONTRAST = 0.25
"""Against a name that would also suit another group."""
_SUPPORT = 0.3
"""For the share of the group's messages that have its words."""
_LEFT_OUT = 0.15
"""For the share of each word that it lacks and over `_TYPICAL` of the messages have, such as their "not"."""
_NARROW, _MOST = 0.1, 0.5
"""Against one word, which names no request, and against a company or person that most messages lack."""
_REQUEST_BONUS = 0.12
"""For an action and its object, in full if `_TYPICAL` of the messages ask for that action."""
_TYPICAL = 0.3
_A_WORD = 0.01


def centre(members: Sequence[Distinct]) -> np.ndarray:
    return unit(np.sum([member.vector for member in members], axis=0))


def read_sample(members: Sequence[Distinct], reader: Reader) -> Sample:
    return [(member, gist_of(member.text, reader)) for member in spread(members, _MOST_READ)]


def names(sample: Sample, other_centres: np.ndarray, reader: Reader) -> list[str]:
    """Names for a group, the best first: an action and its object where the messages ask for one."""
    (first, gist), *others = sample
    as_typed = one_line(masked_start(first.text)).lower()[:LONGEST_PHRASE].rstrip(" .?!") or "blank"
    return [*(_ranked(sample, other_centres, reader) if others else gist.requests), as_typed]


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


def _ranked(sample: Sample, other_centres: np.ndarray, reader: Reader) -> list[str]:
    """Requests and excerpts, by how well each stands for the messages."""
    texts = [_stems(member.text[:READ_CHARACTERS]) for member, _ in sample]
    shares = {word: found / len(texts) for word, found in Counter(chain(*texts)).items()}
    common = {word for word, share in shares.items() if share > _TYPICAL and not is_framing(word)}
    requests = Counter(r for _, gist in sample for r in gist.requests if not is_framing(r.split()[0]))
    actions = Counter(action for _, gist in sample for action in {r.split()[0] for r in gist.requests})
    excerpts = Counter(excerpt for _, gist in sample for excerpt in gist.excerpts)

    def own_shares(name: str) -> list[float]:
        return [shares.get(word, 0) for word in _stems(name)] or [0]

    def promise(excerpt: str) -> float:
        """Encoding every excerpt would take too long, so those with the most common words go on."""
        return sum(share - _TYPICAL / 2 for share in own_shares(excerpt)) + excerpts[excerpt] / len(sample)

    by_words = {_stems(excerpt): excerpt for excerpt in sorted(excerpts, key=promise)}
    likely = sorted(by_words.values(), key=promise, reverse=True)[:_CANDIDATES]
    middle = centre([member for member, _ in sample])

    def merit(name: str) -> float:
        is_request = any(f"{name} ".startswith(f"{request} ") for request in requests)
        asking = min(actions[name.split()[0]] / len(sample) / _TYPICAL, 1) * is_request
        encoding = reader.analyse(name).encoding
        vector = encoding.sentence
        is_one_case = any(max(own_shares(name[slice(*span)])) < _MOST for span in name_spans(encoding))
        likeness = float(vector @ middle - _CONTRAST * (other_centres @ vector).max(initial=0))
        left_out = sum(shares[word] for word in sorted(common - _stems(name)))
        wording = (
            _SUPPORT * fmean(own_shares(name))
            - _LEFT_OUT * left_out
            - _NARROW * (" " not in name or is_one_case)
        )
        return likeness + wording + _REQUEST_BONUS * asking - _A_WORD * name.count(" ")

    names = dict.fromkeys([*(request for request, _ in requests.most_common(_REQUESTS)), *likely])
    return sorted(names, key=merit, reverse=True)


def _stems(text: str) -> frozenset[str]:
    """Those of the words that carry meaning, "not" among them."""
    words = (part for word in re.findall(r"[\w']+", text.lower()) for part in english.spelt_out(word))
    return frozenset(stem(word) for word in words if english.CLOSED_CLASSES.get(word, "n") == "n")
