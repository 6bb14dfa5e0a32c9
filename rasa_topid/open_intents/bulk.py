"""Open intents of many texts, on this machine's cores or on a Dask cluster. Both give the same rows."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial

from rasa_topid.encoder import Encoder
from rasa_topid.errors import TopidError
from rasa_topid.open_intents.markup import Row
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.parallel import chunks, map_in_threads
from rasa_topid.weights import Weights

Extract = Callable[[Iterable[str]], Iterator[Row]]
_TEXTS_PER_TASK = 200
_PATIENCE_SECONDS = 10
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def extract_all(model: OpenIntentModel, texts: Iterable[str]) -> Iterator[Row]:
    """A `{text, intents}` row for each text, lazily and in order."""
    return map_in_threads(partial(_extract, model, Encoder.lower(model.weights.branch)), texts)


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


def _extract(model: OpenIntentModel, encoder: Encoder, text: str) -> Row:
    # Logs copied from a terminal have them. Spaces in their place keep the offsets.
    plain = _COLOUR_CODE.sub(lambda code: " " * len(code[0]), text)
    intents = [
        replace(found, action=text[slice(*found.action_span)], object=text[slice(*found.object_span)])
        for found in model.read(encoder.encode(plain)).intents
    ]
    return {"text": text, "intents": [intent.to_dict() for intent in intents]}


_worker_model = lru_cache(maxsize=1)(OpenIntentModel)


def _extract_on_worker(texts: list[str], weights: Weights) -> list[Row]:
    return [_extract(_worker_model(weights), Encoder.lower(weights.branch), text) for text in texts]
