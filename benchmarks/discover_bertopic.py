"""BERTopic with its defaults, on the sentence vectors that `benchmarks.discover --vectors` kept.

It stands alone, as BERTopic's dependencies clash with Rasa's. In an environment that has bertopic:

python benchmarks/discover_bertopic.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from bertopic import BERTopic
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

for file in sorted(Path(sys.argv[1]).glob("*.npz")):
    kept = np.load(file)
    texts, vectors, model = kept["texts"].tolist(), kept["vectors"], BERTopic()
    model.umap_model.random_state = 0
    topics, _ = model.fit_transform(texts, vectors)
    placed = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    for name, groups in (("as it comes", topics), ("outliers placed", placed)):
        table = contingency_matrix(kept["truths"], groups)
        accuracy = table[linear_sum_assignment(table, maximize=True)].sum() / len(texts)
        print(f"{file.stem}, {name}: accuracy {accuracy:.3f}, {len(set(groups))} groups", flush=True)
