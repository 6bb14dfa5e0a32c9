"""The paper's section 3.4, with the classifier helping the cosine: what a reply means.

Two small linear models, the same for every bot, weigh the measurements. One picks among the candidates, and
the other says whether the reply is an answer at all.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from rasa_topid.clarify.ambiguity import AmbiguityJudge
from rasa_topid.clarify.features import DATA, unit
from rasa_topid.clarify.phrasing import english
from rasa_topid.clarify.question import Option
from rasa_topid.clarify.reply_words import is_content, split_words, starts_a_request, stem, telling_words
from rasa_topid.clarify.scorer import softmax
from rasa_topid.encoder import Encoder, Encoding

WEIGHTS_FILE = DATA / "replies.json"
"""Written by `python -m benchmarks.replies_fit`."""

_LONGEST_CONTEXT = 200
_NEAREST = 3

_NEIGHBOURS = (6, 20)
"""A reply may mean any of the likeliest quarter of the intents, within these bounds."""
_STARTS_A_FRAGMENT = english.PREPOSITIONS | english.words("the a an my our to just it its when like only")
_STATES = english.words("am is are")
_REFERS_BACK = english.words("it its them they mine one ones")


@dataclass(frozen=True)
class Meaning:
    intent: str
    """The candidate that fits best. It need not have been offered."""
    lead: float
    """How many times likelier it is than the runner-up. An option competes with options only."""
    is_answer: bool


@dataclass(frozen=True)
class Evidence:
    candidates: list[str]
    """The options, and then the other intents that the original message could have meant."""
    measured: Mapping[str, np.ndarray]
    """Measurements with a value for each candidate."""
    whole: Mapping[str, float]
    """Measurements of the reply that belong to no candidate."""

    def shares(self, weights: Mapping[str, float]) -> np.ndarray:
        return softmax(
            np.array([weight * self.measured[name] for name, weight in weights.items()]).sum(axis=0)
        )

    def signs(self, best: int) -> dict[str, float]:
        """What speaks for the reply being an answer. A long one has to be closer to its candidate."""
        own = {name: float(values[best]) for name, values in self.measured.items()}
        return {**own, **self.whole, "length by nearness": self.whole["length"] * own["nearest example"]}

    def meaning(self) -> Meaning:
        shares = self.shares(_weights()["choice"])
        best = int(shares.argmax())
        signs = self.signs(best) | {"constant": 1}
        score = sum(weight * signs[name] for name, weight in _weights()["answer"].items())
        offered = self.measured["offered"] > 0
        runner_up = np.delete(shares * (offered | ~offered[best]), best).max(initial=1e-9)
        return Meaning(self.candidates[best], float(shares[best] / runner_up), score > 0)


class Weigher:
    def __init__(self, judge: AmbiguityJudge, encoder: Encoder) -> None:
        self._judge = judge
        self._model = judge.model
        self._encoder = encoder
        self._positions = {intent: position for position, intent in enumerate(judge.model.intents)}
        self._label_meaning = lru_cache(maxsize=512)(lambda label: encoder.encode(label).sentence)

    def weigh(self, reply: str, options: Sequence[Option], original: str) -> Evidence:
        """Every option must be an intent of the model."""
        model, original = self._model, original[:_LONGEST_CONTEXT]
        alone, joined, before = map(self._encoder.encode, (reply, f"{original} {reply}", original))
        chances = np.array([model.probabilities(encoding) for encoding in (alone, joined, before)])
        offered = [self._positions[option.intent] for option in options]
        candidates = offered + [other for other in self._neighbours(chances[2]) if other not in offered]
        rival = max(
            np.setdiff1d(range(len(model.intents)), candidates), key=chances[0].item, default=offered[0]
        )
        added = unit(joined.sentence - (joined.sentence @ before.sentence) * before.sentence)
        fits = self._fits(alone, [*candidates, rival], added)
        words = split_words(reply) or [""]
        measured = {
            **{name: values[:-1] for name, values in fits.items()},
            **{
                name: np.pad(values, (0, len(candidates) - len(offered)))
                for name, values in self._by_label(alone, words, options).items()
            },
            "chance": _log(chances[0, candidates]),
            "chance in context": _log(chances[1, candidates]),
        }
        belief = model.belief(alone)
        whole = {
            "rival's nearest example": fits["nearest example"][-1],
            "rival's chance in context": chances[1, rival],
            "vague": belief.vague,
            "off topic": belief.off_topic,
            "length": np.log1p(min(len(words), 12)),
            "fragment": words[0] in _STARTS_A_FRAGMENT,
            "statement": not _STATES.isdisjoint(words),
            "request": starts_a_request(reply),
            "refers back": not _REFERS_BACK.isdisjoint(words),
            "pieces of a word": min(len(alone.token_ids) / max(len(alone.word_starts), 1), 3),
        }
        return Evidence([model.intents[position] for position in candidates], measured, whole)

    def is_used(self, word: str, options: Sequence[Option]) -> bool:
        """Whether the examples of an option have the word."""
        offered = [self._positions[option.intent] for option in options if option.intent in self._positions]
        shares = self._shares(self._encoder.encode(word).token_ids, offered)
        return bool(len(shares) and shares.min(axis=0).any())

    def _shares(self, token_ids: Sequence[int] | np.ndarray, intents: Sequence[int]) -> np.ndarray:
        """For each token and intent, the share of the intent's examples that have the token."""
        index = self._model.index
        places = np.minimum(index.vocabulary.searchsorted(token_ids), len(index.vocabulary) - 1)
        return index.shares[places][:, intents] * (index.vocabulary[places] == token_ids)[:, None]

    def _neighbours(self, chances: np.ndarray) -> list[int]:
        likeliest = np.argsort(-chances)[: np.clip(len(chances) // 4, *_NEIGHBOURS)].tolist()
        return [position for position in likeliest if self._judge.can_offer(self._model.intents[position])]

    def _by_label(
        self, reply: Encoding, words: list[str], options: Sequence[Option]
    ) -> dict[str, np.ndarray]:
        said = {stem(word) for word in words if is_content(word)}
        echoed = [said & set(map(stem, telling)) for telling in telling_words(options)]
        likeness = np.array([self._label_meaning(option.label) for option in options]) @ reply.sentence
        return {
            "offered": np.ones(len(options)),
            "label": likeness - likeness.mean(),
            "label's words": np.array([len(stems) / max(len(said), 1) for stems in echoed]),
        }

    def _fits(self, reply: Encoding, intents: Sequence[int], added: np.ndarray) -> dict[str, np.ndarray]:
        """How like each intent's examples the reply is. `added` is what it adds to the message's meaning."""
        index, features = self._model.index, self._model.featurizer.read(reply)
        members = index.members[intents]
        is_there = members >= 0

        nearness = (index.ridge.landmarks @ index.ridge.place(features.vector))[members]
        weights = features.rarity**2 / (features.rarity**2).sum()
        by_word = (index.states[-1, members] @ features.states[-1].T).max(axis=2)
        shares = self._shares(features.token_ids, intents)
        return {
            "nearest example": nearness.max(axis=1, where=is_there, initial=-1),
            "name": nearness[:, 0],
            "word by word": weights @ _mean_of_best(by_word.transpose(2, 0, 1), is_there),
            "same words": np.log1p(20 * shares).sum(axis=0) / np.sqrt(len(shares)),
            "added meaning": _mean_of_best(index.sentences[members] @ added, is_there),
        }


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def _mean_of_best(values: np.ndarray, is_there: np.ndarray) -> np.ndarray:
    best = np.sort(np.where(is_there, values, -np.inf))[..., -_NEAREST:]
    return best.mean(axis=-1, where=np.isfinite(best))


def _log(chances: np.ndarray) -> np.ndarray:
    return np.log(chances + 1e-4)
