"""Our grammar, encoder and phrases are English. A bot in another language must bring its own."""

import re
from collections.abc import Sequence

from rasa_topid.encoder import tidy
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from rasa_topid.questions import english
from rasa_topid.questions.wording import Wording

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_EXAMPLES_READ = 2000
_FEWEST_WORDS = 12
_CHAT_WORDS = english.words("hi hello hey bye goodbye thanks yes yeah yep no nope ok okay app")
# The rest belong to generated questions and named requests, which such a bot does not get.
_SPOKEN_IN_ANY_LANGUAGE = english.words(
    "exit exit_many yes no ask_again closed cancelled rephrase request_again too_long unmet_unnamed "
    "unmet_part_unnamed ask_label either"
)


def is_english(examples: Sequence[Example]) -> bool:
    """Whether half of the words outside entities are English. A handful of Latin words passes."""
    from rasa_topid.questions.lexicon import readings

    words = [word for example in examples[:: len(examples) // _EXAMPLES_READ + 1] for word in _words(example)]
    if len(words) < _FEWEST_WORDS and all(word.isascii() for word in words):
        return True
    known = sum(
        word in english.CLOSED_CLASSES or word in _CHAT_WORDS or bool(readings(word)) for word in words
    )
    return 2 * known >= len(words)


def check_language(examples: Sequence[Example], *, custom_encoder: bool, wording: Wording) -> None:
    """Refuse a bot in another language, unless it has its own encoder and phrases."""
    if is_english(examples):
        return
    needs = []
    if not custom_encoder:
        needs.append(
            "name a multilingual model in the 'encoder' option, such as "
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        )
    if missing := sorted(_SPOKEN_IN_ANY_LANGUAGE - wording.phrases.__fields_set__):
        needs.append(f"translate these under ClarificationPolicy's 'phrases': {', '.join(missing)}")
    if needs:
        raise TopidError(
            "The NLU examples are not in English, and rasa-topid's encoder and phrases are. "
            f"In config.yml, {'; and '.join(needs)}."
        )


def _words(example: Example) -> list[str]:
    return [
        part
        for match in _WORD.finditer(tidy(example.text))
        if not any(entity.start <= match.start() < entity.end for entity in example.entities)
        for part in english.spelt_out(match[0].lower())
    ]
