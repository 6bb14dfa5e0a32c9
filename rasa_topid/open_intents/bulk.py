"""Open intents of many texts, on this machine's cores or on a Dask cluster. Both give the same rows."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain

from rasa_topid.encoder import Encoder
from rasa_topid.errors import TopidError
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.model import OpenIntent, OpenIntentModel
from rasa_topid.parallel import chunks, map_in_threads
from rasa_topid.weights import Weights

Extract = Callable[[Iterable[str]], Iterator[Row]]
_TEXTS_PER_TASK, _TEXTS_PER_THREAD = 200, 32
_PATIENCE_SECONDS = 10
# A reading holds some 15 kB a token, so a long text is read a stretch at a time.
_STRETCH, _MARGIN = 4000, 300
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def extract_all(model: OpenIntentModel, texts: Iterable[str]) -> Iterator[Row]:
    """A `{text, intents}` row for each text, lazily and in order."""
    extract = partial(_extract, model, Encoder.lower(model.weights.branch))
    return chain.from_iterable(map_in_threads(extract, chunks(texts, _TEXTS_PER_THREAD), per_task=1))


@contextmanager
def on_cluster(model: OpenIntentModel, scheduler: str) -> Iterator[Extract]:
    """`extract_all` on the workers of a Dask scheduler. They need rasa-topid; the model is sent to them."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise TopidError(
            "A cluster needs Dask's distributed. Install the extra from rasa-topid's folder: "
            "pip install '.[cluster]'"
        ) from error
    from asyncio import TimeoutError as NoAnswerError
    from concurrent.futures import CancelledError

    # It would log tracebacks of the faults that we name in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(scheduler, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TopidError(
            f"No Dask scheduler answers at {scheduler}. Give the address that `dask scheduler` prints."
        ) from error

    def extract(texts: Iterable[str]) -> Iterator[Row]:
        tasks = client.map(
            _extract_on_worker, list(chunks(texts, _TEXTS_PER_TASK)), weights=weights, pure=False
        )
        try:
            for task in tasks:
                yield from task.result()
        except (CancelledError, KilledWorker, ImportError) as error:
            raise TopidError(
                f"The cluster at {scheduler} dropped the job. Check that its workers run and have rasa-topid."
            ) from error

    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except NoAnswerError:
            raise TopidError(f"The scheduler has no workers. Start one: dask worker {scheduler}") from None
        weights = client.scatter(model.weights, broadcast=True, hash=False)
        yield extract


def _extract(model: OpenIntentModel, encoder: Encoder, texts: list[str]) -> list[Row]:
    rows: list[Row] = [{"text": text, "intents": []} for text in texts]
    for stretches in _rounds(rows):
        # One network after the other: each then finds its weights in the processor's cache.
        encodings = [encoder.encode(stretch.plain) for stretch in stretches]
        readings = [model.read(encoding) for encoding in encodings]
        for stretch, reading in zip(stretches, readings, strict=True):
            stretch.keep(reading.intents)
    return rows


@dataclass(frozen=True)
class _Stretch:
    """A part of a row's text, with a margin on each side for context."""

    row: Row
    own: range
    first: int
    plain: str

    def keep(self, intents: Iterable[OpenIntent]) -> None:
        text = self.row["text"]
        for found in intents:
            spans = (found.action_span, found.object_span)
            verb, noun = ((self.first + start, self.first + end) for start, end in spans)
            if verb[0] in self.own:
                intent = OpenIntent(text[slice(*verb)], text[slice(*noun)], verb, noun, found.confidence)
                self.row["intents"].append(intent.to_dict())


def _rounds(rows: list[Row]) -> Iterator[list[_Stretch]]:
    """As many stretches at a time as memory allows."""
    stretches, characters = [], 0
    for row in rows:
        # Logs copied from a terminal have them. Spaces in their place keep the offsets.
        plain = _COLOUR_CODE.sub(lambda code: " " * len(code[0]), row["text"])
        for start in range(0, len(plain), _STRETCH):
            own, first = range(start, start + _STRETCH), max(start - _MARGIN, 0)
            stretches.append(_Stretch(row, own, first, plain[first : own.stop + _MARGIN]))
            characters += len(stretches[-1].plain)
            if characters >= _STRETCH:
                yield stretches
                stretches, characters = [], 0
    yield stretches


_worker_model = lru_cache(maxsize=1)(OpenIntentModel)


def _extract_on_worker(texts: list[str], weights: Weights) -> list[Row]:
    return _extract(_worker_model(weights), Encoder.lower(weights.branch), texts)
