"""A vector for what a message asks for."""

from collections.abc import Sequence

import numpy as np

from rasa_topid.discovery.reader import Reader


def meanings(texts: Sequence[str], reader: Reader) -> np.ndarray:
    return np.stack(reader.map(lambda text: reader.analyse(text).encoding.sentence, texts, "Grouping"))
