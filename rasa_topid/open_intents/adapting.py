"""Adapting a trained model to a builder's own domain, from a few labelled examples."""

from collections.abc import Callable
from pathlib import Path

from rasa_topid.errors import TopidError
from rasa_topid.open_intents.labelled import read_labelled
from rasa_topid.open_intents.model import OpenIntentModel


def adapt(
    model: OpenIntentModel,
    examples_file: Path,
    *,
    seed: int = 0,
    report: Callable[[str, float], None] = lambda stage, share_done: None,
) -> OpenIntentModel:
    """A new model that has also learnt the file's examples. It needs no data but the package's own."""
    rows = read_labelled(examples_file)
    if not any(row["intents"] for row in rows):
        # Most likely the bot's own NLU file, which would teach that its requests are none.
        raise TopidError(
            f"No example in {examples_file} is marked. Mark each request: [reserve](action) a [seat](object)"
        )
    # After the checks: TensorFlow takes seconds to load.
    from rasa_topid.open_intents.training.recipe import adapted

    return OpenIntentModel(adapted(model, rows, seed=seed, report=report))
