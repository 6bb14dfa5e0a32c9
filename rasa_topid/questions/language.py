"""Our grammar, encoder and phrases are English. A bot in another language must bring its own."""

import json
import logging
from collections.abc import Sequence

from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from rasa_topid.languages import ENGLISH, Languages, is_english
from rasa_topid.questions.wording import Phrases, Wording

logger = logging.getLogger(__name__)

_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_NO_STAND_IN = ("crisis", "offer_person")
"""A translated bot that lacks these says them in English, which is better than saying nothing."""


def check_language(examples: Sequence[Example], *, custom_encoder: bool, wording: Wording) -> None:
    """Refuse a bot in another language, unless it has its own encoder and phrases."""
    if is_english(examples):
        if not custom_encoder:
            _warn_of_other_languages(examples)
        return
    phrases, needs, lines = wording.phrases, [], []
    in_english = [name for name in _NO_STAND_IN if name not in phrases.__fields_set__]
    if not custom_encoder:
        needs.append("name a multilingual encoder")
        lines += [
            "Under SemanticClassifier:",
            f"  encoder: {_MULTILINGUAL}",
        ]
    if missing := phrases.untranslated():
        needs.append("translate these phrases")
        lines += ["Under ClarificationPolicy:", "  phrases:"]
        lines += [f'    "{name}": {json.dumps(getattr(Phrases(), name))}' for name in missing + in_english]
    if needs:
        cause = "The NLU examples are not in English, and rasa-topid's encoder and phrases are."
        raise TopidError("\n".join([f"{cause} In config.yml, {' and '.join(needs)}.", *lines]))
    for name in in_english:
        logger.warning(
            "The phrase '%s' is in English. Translate it under ClarificationPolicy's 'phrases'.", name
        )


def _warn_of_other_languages(examples: Sequence[Example]) -> None:
    languages = Languages.fit(examples)
    intents = dict.fromkeys(example.intent for example in examples)
    if foreign := [intent for intent in intents if not languages.speaks(intent, ENGLISH)]:
        logger.warning(
            "The examples of these intents are not in English, and the default encoder cannot read them: %s. "
            "Set 'encoder: %s' in config.yml, or give them English examples.",
            ", ".join(foreign),
            _MULTILINGUAL,
        )
