"""The paper's section 3.3: each intent's TF-IDF phrase, for when no rule applies. It suits any language."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from rasa_topid.encoder import tidy
from rasa_topid.intents.examples import Example
from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing.names import split_name
from rasa_topid.questions.question import MAX_LABEL

# Whatever is not a word ends a phrase, so a number, an address or markup is never quoted.
_BREAK = re.compile(
    r"[^\s、。，]*[\d_@<>&*~`{}\[\]/\\|\"\x00-\x08\x0e-\x1f\ufffd][^\s、。，]*|[.,;:!?¿¡()、。，！？।\n]"
)
_MAX_WORDS = 6
_NO_WORDS = "another request"

Phrase = tuple[str, ...]


def typical_phrases(
    samples: Mapping[str, Sequence[Example]], intents: Sequence[str], *, names: Collection[str]
) -> dict[str, list[str]]:
    """For each of `intents`, at least one phrase, best first. `names` are words that may be someone's."""
    if not intents:
        return {}
    counts = {
        intent: Counter(phrase for example in sample for phrase in dict.fromkeys(_phrases(example)))
        for intent, sample in samples.items()
    }
    spread = Counter(phrase for own in counts.values() for phrase in own)

    def rarity(phrase: Phrase) -> float:
        return math.log((len(samples) + 1) / spread[phrase])

    def ranked(intent: str) -> list[str]:
        own = counts[intent]
        clauses = {
            _folded(clause): " ".join(clause) for example in samples[intent] for clause in _clauses(example)
        }
        weights = {word: own[word,] * rarity((word,)) for phrase in own for word in phrase}

        def is_whole(phrase: Phrase) -> bool:
            edges = (phrase[0], phrase[-1])
            is_cut = any(
                word in english.CLOSED_CLASSES or spread[word,] > max(len(samples) / 3, 2) for word in edges
            )
            return phrase in clauses or (own[phrase] > 1 and not is_cut)

        def may_hold_a_name(phrase: Phrase) -> bool:
            return any(word in names and own[word,] < 2 for word in phrase)

        def score(phrase: Phrase) -> float:
            # A part of a longer phrase scores less than that phrase, unless it also occurs without it.
            return math.sqrt(own[phrase]) * sum(weights[word] for word in phrase) / math.sqrt(len(phrase) + 1)

        phrases = sorted(filter(is_whole, own), key=lambda phrase: (-score(phrase), phrase))
        phrases += sorted(clauses, key=len)
        texts = [clauses.get(phrase, " ".join(phrase)) for phrase in phrases if not may_hold_a_name(phrase)]
        name = split_name(intent)
        texts += [" ".join(name)] * all(len(word) > 3 and bool(lexicon.readings(word)) for word in name)
        texts.append(_NO_WORDS)
        return [text for text in texts if 0 < len(text) <= MAX_LABEL]

    return {intent: ranked(intent) for intent in intents}


def _clauses(example: Example) -> list[Phrase]:
    text = tidy(example.text)
    for entity in example.entities:
        text = text[: entity.start] + "," * (entity.end - entity.start) + text[entity.end :]
    pieces = (part for chunk in text[:300].splitlines() for part in _BREAK.split(chunk))
    return [words for piece in pieces if (words := tuple(piece.split()))]


def _folded(phrase: Phrase) -> Phrase:
    return tuple(word.lower() for word in phrase)


def _phrases(example: Example) -> Iterator[Phrase]:
    for clause in map(_folded, _clauses(example)):
        for start in range(len(clause)):
            for end in range(start + 1, min(start + _MAX_WORDS, len(clause)) + 1):
                yield clause[start:end]
