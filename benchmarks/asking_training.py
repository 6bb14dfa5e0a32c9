"""Train the weights that every bot shares: the lexicon and the scorer in rasa_topid/clarify/data.

python -m benchmarks.asking_training DATA

Bots of many sizes are simulated from the training splits. No valid, test or ambiguous split is read.
`asking_messages.csv` holds model-written vague messages, each beside a clear one in the same style,
so that style alone cannot tell them apart.
"""

import argparse
import csv
import json
import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import BOTS, read_examples
from rasa_topid import storage
from rasa_topid.clarify.evidence import SHORTLIST, Evidence, ExampleIndex
from rasa_topid.clarify.features import DATA, Features, Lexicon
from rasa_topid.clarify.intent_model import fit_featurizer, name_as_text
from rasa_topid.clarify.scorer import Scorer, softmax, summary
from rasa_topid.encoder import Encoder

SIMULATED_BOTS = dict.fromkeys(BOTS, 44) | {"hint3-curekart": 20, "hint3-sofmattress": 20}
_VOCABULARY = 30_522
_KEYS = ("asdfghjkl", "qwertyuiop", "zxcvbnm", "abcdefghijklmnopqrstuvwxyz")
# A request for an intent that was left out is often a fair match for its sibling, so it counts for less.
_NEAR_MISS_WEIGHT = 0.4


@dataclass(frozen=True)
class Message:
    text: str
    meanings: tuple[str, ...] = ()
    weight: float = 1.0


@dataclass(frozen=True)
class Trial:
    source: str
    message: Message
    evidence: Evidence
    meant: np.ndarray
    """Which intents of the shortlist the message can mean."""


def written_messages(source: str) -> list[Message]:
    with Path(__file__).with_name("asking_messages.csv").open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["bot"] == source]
    return [Message(row["text"], tuple(row["intents"].split())) for row in rows]


def general_texts(data: Path) -> dict[str, list[str]]:
    """The first sentences of unlabelled requests, by source, leaving out the benchmark's own bots."""
    texts = defaultdict(list)
    with (data / "open-intents" / "unlabelled.jsonl").open(encoding="utf-8") as file:
        for row in map(json.loads, file):
            if row["source"] not in BOTS:
                texts[row["source"].partition("-")[0]].append(re.split(r"(?<=[.?!]) ", row["text"])[0][:120])
    return texts


def fit_lexicon(data: Path, encoder: Encoder) -> Lexicon:
    texts = [text for own in general_texts(data).values() for text in own]
    return Lexicon.fit(encoder.encode_all(random.Random(0).sample(texts, 5000)), vocabulary=_VOCABULARY)


def simulate(data: Path, read: Callable[[str], Features], off_topic: np.ndarray) -> Iterator[Trial]:
    rng = random.Random(0)
    pools = {source: _pool(data, source, rng) for source in SIMULATED_BOTS}
    forum = rng.sample(general_texts(data)["stackexchange"], 1000)
    gibberish = [
        " ".join(
            "".join(rng.choices(rng.choice(_KEYS), k=rng.randint(3, 9))) for _ in range(rng.randint(1, 3))
        )
        for _ in range(100)
    ]
    for source, count in SIMULATED_BOTS.items():
        pool, written = pools[source], written_messages(source)
        # CLINC150 shares subjects with every other source, so it is no stranger to them, nor they to it.
        other = {"clinc150": None, "hwu64": "banking77"}.get(source, "hwu64")
        strangers = forum + ([text for own in pools[other].values() for text in own[:15]] if other else [])
        for number in range(count):
            bot = _draw_bot(pool, written, rng, is_large=number % 2 == 1)
            unseen = [
                Message(text, (intent,)) for intent in bot for text in pool[intent] if text not in bot[intent]
            ]
            near = [Message(text, (), _NEAR_MISS_WEIGHT) for i in pool if i not in bot for text in pool[i]]
            size = min(len(unseen), 40 + 6 * len(bot), 350)
            messages = rng.sample(unseen, size) + rng.sample(near, min(len(near), size // 6))
            messages += map(Message, rng.sample(strangers, size // 8) + rng.sample(gibberish, size // 50 + 1))
            for message in written:
                meanings = tuple(intent for intent in message.meanings if intent in bot)
                if len(meanings) >= min(len(message.meanings), 2):
                    messages.append(Message(message.text, meanings))
            groups = [[read(name_as_text(intent)), *map(read, own)] for intent, own in bot.items()]
            index, intents = ExampleIndex.fit(groups, off_topic), np.array(list(bot))
            for message in messages:
                evidence = index.measure(read(message.text))
                yield Trial(source, message, evidence, np.isin(intents[evidence.shortlist], message.meanings))


def fit_scorer(trials: Sequence[Trial]) -> Scorer:
    ranking = _fit_ranking([trial for trial in trials if trial.meant.any()])
    rows = np.array([summary(trial.evidence, trial.evidence.candidates @ ranking) for trial in trials])
    meanings = np.array([len(trial.message.meanings) for trial in trials])
    weights = np.array([trial.message.weight for trial in trials])
    # Falling back costs nothing when no option would have been right.
    telling = (meanings == 0) | np.array([trial.meant.any() for trial in trials])
    vague = _fit_logistic(rows[meanings > 0], meanings[meanings > 0] > 1, weights[meanings > 0])
    off_topic = _fit_logistic(rows[telling], meanings[telling] == 0, weights[telling])
    return Scorer(ranking, np.array([vague, off_topic]))


def _pool(data: Path, source: str, rng: random.Random) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for example in read_examples(data, source, "train"):
        texts[example.intent].append(example.text)
    return {intent: rng.sample(own, min(len(own), 50)) for intent, own in texts.items()}


def _draw_bot(
    pool: dict[str, list[str]], written: list[Message], rng: random.Random, *, is_large: bool
) -> dict[str, list[str]]:
    """Some intents, many of them siblings, with even or very uneven numbers of examples."""
    small = math.exp(rng.uniform(math.log(2), math.log(0.6 * len(pool))))
    size = round(len(pool) * rng.uniform(0.7, 0.92) if is_large else small)
    siblings = [intent for message in rng.choices(written, k=size // 3 + 1) for intent in message.meanings]
    intents = list(dict.fromkeys(siblings + rng.sample(list(pool), len(pool))))[:size]
    typical, unevenness = rng.choice([2, 4, 7, 10, 10, 10, 15, 30]), rng.choice([0, 0.3, 0.8])
    bot = {}
    for intent in intents:
        wanted = round(typical * math.exp(rng.gauss(0, unevenness)))
        bot[intent] = rng.sample(pool[intent], max(1, min(wanted, len(pool[intent]) * 3 // 4, 1400 // size)))
    return bot


def _fit_ranking(trials: Sequence[Trial], penalty: float = 0.01) -> np.ndarray:
    """A conditional logit: one set of weights scores each candidate, and a softmax compares them."""
    rows = np.zeros((len(trials), SHORTLIST, trials[0].evidence.candidates.shape[1]), np.float32)
    meant, absent = np.zeros(rows.shape[:2]), np.full(rows.shape[:2], -np.inf)
    for position, trial in enumerate(trials):
        count = len(trial.meant)
        rows[position, :count] = trial.evidence.candidates
        meant[position, :count], absent[position, :count] = trial.meant / trial.meant.sum(), 0
    scale = rows[absent == 0].std(axis=0)
    flat = (rows / scale).reshape(-1, len(scale)).astype(float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax((flat @ weights).reshape(meant.shape) + absent)
        surprise = -(meant * np.log(chances + 1e-30)).sum() / len(trials)
        slope = (chances - meant).ravel() @ flat / len(trials)
        return surprise + penalty / 2 * weights @ weights, slope + penalty * weights

    return minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", tol=1e-6).x / scale


def _fit_logistic(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, c: float = 0.003) -> np.ndarray:
    """Weights for rows whose last column is the constant."""
    mean, scale = rows[:, :-1].mean(axis=0), rows[:, :-1].std(axis=0) + 1e-6
    model = LogisticRegression(C=c, max_iter=300).fit((rows[:, :-1] - mean) / scale, labels, weights)
    slopes = model.coef_[0] / scale
    return np.append(slopes, model.intercept_[0] - slopes @ mean)


def run_trials(data: Path, encoder: Encoder, lexicon: Lexicon) -> list[Trial]:
    featurizer, off_topic = fit_featurizer(encoder, lexicon)
    return list(simulate(data, cache(lambda text: featurizer.read(encoder.encode(text))), off_topic))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    encoder = Encoder.default()
    lexicon = fit_lexicon(args.data, encoder)
    scorer = fit_scorer(run_trials(args.data, encoder, lexicon))
    storage.save(DATA / "lexicon.npz", version=1, data={}, arrays=asdict(lexicon))
    storage.save(DATA / "scorer.npz", version=1, data={}, arrays=asdict(scorer))


if __name__ == "__main__":
    main()
