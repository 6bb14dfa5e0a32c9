"""Our grammar, encoder and phrases are English. A bot in another language must bring its own."""

import logging
from collections.abc import Sequence

from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from rasa_topid.languages import is_mostly_english
from rasa_topid.questions.wording import Wording

logger = logging.getLogger(__name__)


def check_language(examples: Sequence[Example], *, custom_encoder: bool, wording: Wording) -> None:
    """Refuse a bot in another language, unless it has its own encoder and phrases."""
    if is_mostly_english(examples):
        return
    needs = []
    if not custom_encoder:
        needs.append(
            "name a multilingual model in the 'encoder' option, such as "
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        )
    if missing := wording.phrases.untranslated():
        needs.append(f"translate these under ClarificationPolicy's 'phrases': {', '.join(missing)}")
    if needs:
        raise TopidError(
            "The NLU examples are not in English, and rasa-topid's encoder and phrases are. "
            f"In config.yml, {'; and '.join(needs)}."
        )
    for name in sorted({"crisis", "offer_person"} - wording.phrases.__fields_set__):
        logger.warning("The phrase '%s' is in English. Translate it under ClarificationPolicy's 'phrases'.", name)
