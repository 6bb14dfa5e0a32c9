"""Clustering accuracy of `rasa-topid discover` with no bot, beside Ward clustering on sentence vectors.

python -m benchmarks.discover DATA [--development] [--only SET] [--vectors FOLDER]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import normalized_mutual_info_score, pairwise_distances, silhouette_score

from benchmarks.discover_sets import accuracy, development_sets, reported_sets, shipped_reader
from rasa_topid.discovery.discover import discover
from rasa_topid.discovery.log import Utterance
from rasa_topid.encoder import Encoder


def ours(texts: list[str]) -> list[int]:
    found = discover([Utterance(text) for text in texts], shipped_reader())
    numbers = {text: number for number, group in enumerate(found.groups) for text in group.texts}
    # A message that was skipped as gibberish must not count as right.
    return [numbers.get(text, -1) for text in texts]


def ward_by_silhouette(vectors: np.ndarray) -> list[int]:
    tree, distances = ward(vectors), pairwise_distances(vectors)
    cuts = (fcluster(tree, count, "maxclust") for count in np.geomspace(5, 200, 20).astype(int))
    return list(max(cuts, key=lambda cut: silhouette_score(distances, cut, metric="precomputed")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true", help="score the sets that settings come from")
    parser.add_argument("--only", metavar="SET")
    parser.add_argument("--vectors", type=Path, help="also run Ward, and keep the vectors here for BERTopic")
    args = parser.parse_args()
    for name, examples in (development_sets if args.development else reported_sets)(args.data).items():
        if args.only not in (None, name):
            continue
        texts, truths = [e.text for e in examples], [e.intent for e in examples]
        results = {"rasa-topid": ours(texts)}
        if args.vectors:
            vectors = Encoder.default().sentences(texts)
            args.vectors.mkdir(parents=True, exist_ok=True)
            np.savez(args.vectors / f"{name}.npz", texts=texts, truths=truths, vectors=vectors)
            results["Ward"] = ward_by_silhouette(vectors)
        for method, groups in results.items():
            print(
                f"{name}, {len(set(truths))} intents, {method}: accuracy {accuracy(truths, groups):.3f}, "
                f"NMI {normalized_mutual_info_score(truths, groups):.3f}, {len(set(groups))} groups",
                flush=True,
            )


if __name__ == "__main__":
    main()
