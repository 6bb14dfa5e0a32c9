"""Clustering accuracy of `rasa-topid discover` with no bot, beside Ward clustering on sentence vectors.

python -m benchmarks.discover DATA [--development] [--only SET] [--vectors FOLDER] [--names FILE]
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import normalized_mutual_info_score, pairwise_distances, silhouette_score

from benchmarks.discover_sets import accuracy, development_sets, reported_sets, shipped_reader
from rasa_topid.discovery.discover import discover
from rasa_topid.discovery.findings import Findings
from rasa_topid.discovery.log import Utterance
from rasa_topid.encoder import Encoder

_NAMES_A_SET, _FEWEST_TO_NAME = 40, 5


def names_to_rate(found: Findings, truths: dict[str, str]) -> list[dict[str, object]]:
    """An unselected sample of the groups' names, each with the intents of its messages and a few of them."""
    groups = [group for group in found.groups if group.size >= _FEWEST_TO_NAME]
    return [
        {
            "name": group.name,
            "intents": Counter(map(truths.get, group.texts)).most_common(2),
            "examples": group.examples[:3],
        }
        for group in random.Random(0).sample(groups, min(len(groups), _NAMES_A_SET))
    ]


def ours(found: Findings, texts: list[str]) -> list[int]:
    numbers = {text: number for number, group in enumerate(found.groups) for text in group.texts}
    # A message that was skipped as gibberish must not count as right.
    return [numbers.get(text, -1) for text in texts]


def ward_by_silhouette(vectors: np.ndarray, tree: np.ndarray) -> list[int]:
    distances = pairwise_distances(vectors)
    cuts = (fcluster(tree, count, "maxclust") for count in np.geomspace(5, 200, 20).astype(int))
    return list(max(cuts, key=lambda cut: silhouette_score(distances, cut, metric="precomputed")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true", help="score the sets that settings come from")
    parser.add_argument("--only", metavar="SET")
    parser.add_argument("--vectors", type=Path, help="also run Ward, and keep the vectors here for BERTopic")
    parser.add_argument("--names", type=Path, help="add a sample of names to this file, for rating")
    args = parser.parse_args()
    for name, examples in (development_sets if args.development else reported_sets)(args.data).items():
        if args.only not in (None, name):
            continue
        texts, truths = [e.text for e in examples], [e.intent for e in examples]
        found = discover([Utterance(text) for text in texts], shipped_reader())
        results = {"rasa-topid": ours(found, texts)}
        if args.names:
            with args.names.open("a") as file:
                rows = names_to_rate(found, dict(zip(texts, truths, strict=True)))
                file.writelines(json.dumps(row) + "\n" for row in rows)
        if args.vectors:
            vectors = Encoder.default().sentences(texts)
            args.vectors.mkdir(parents=True, exist_ok=True)
            np.savez(args.vectors / f"{name}.npz", texts=texts, truths=truths, vectors=vectors)
            results["Ward"] = ward_by_silhouette(vectors, tree := ward(vectors))
            results["Ward, told the count"] = list(fcluster(tree, len(set(truths)), "maxclust"))
        for method, groups in results.items():
            print(
                f"{name}, {len(set(truths))} intents, {method}: accuracy {accuracy(truths, groups):.3f}, "
                f"NMI {normalized_mutual_info_score(truths, groups):.3f}, {len(set(groups))} groups",
                flush=True,
            )


if __name__ == "__main__":
    main()
