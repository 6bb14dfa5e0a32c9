"""The paper's last step, at training time only: translate a question to German and back, to smooth it."""

import re
from collections.abc import Callable, Sequence

from rasa_topid import english, lexicon
from rasa_topid.encoder import Encoder
from rasa_topid.errors import TopidError
from rasa_topid.parallel import chunks

RoundTrip = Callable[[Sequence[str]], list[str]]

_LEAST_LIKENESS = 0.9
_MEANINGFUL = english.words("not never or my your you i me we us our")


def load_round_trip(model_name: str) -> RoundTrip:
    """English to German and back, by a model that takes T5's "translate X to Y:" instruction."""
    try:
        import torch  # noqa: F401
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
    except ImportError as error:
        raise TopidError(
            f"The translator '{model_name}' needs transformers and PyTorch. "
            "Install the extra from rasa-topid's folder: pip install '.[encoders]'"
        ) from error
    try:
        tokenizer = AutoTokenizer.from_pretrained(model_name)
        model = AutoModelForSeq2SeqLM.from_pretrained(model_name)
    except (OSError, ValueError) as error:
        raise TopidError(
            f"The translator '{model_name}' could not be loaded. Give the name on huggingface.co, or the "
            "folder, of a model that translates on request, such as google/flan-t5-base."
        ) from error

    def translate(texts: Sequence[str], direction: str) -> list[str]:
        translated = []
        for batch in chunks((f"translate {direction}: {text}" for text in texts), 16):
            tokens = model.generate(**tokenizer(batch, return_tensors="pt", padding=True), max_new_tokens=80)
            translated += tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return translated

    return lambda texts: translate(translate(texts, "English to German"), "German to English")


def polish(questions: Sequence[str], round_trip: RoundTrip, encoder: Encoder) -> dict[str, str]:
    """Each question whose rewrite differs from it and is faithful, with that rewrite."""
    rewrites = zip(questions, map(str.strip, round_trip(questions)), strict=True)
    return {
        before: after for before, after in rewrites if after != before and is_faithful(before, after, encoder)
    }


def is_faithful(question: str, rewrite: str, encoder: Encoder) -> bool:
    """Whether the rewrite is one question with the same options, in the same order, meaning the same."""
    if not re.fullmatch(r"[A-Z][\w ,:'/-]+\?", rewrite) or _skeleton(rewrite) != _skeleton(question):
        return False
    return float(encoder.encode(question).sentence @ encoder.encode(rewrite).sentence) >= _LEAST_LIKENESS


def _skeleton(question: str) -> list[list[str]]:
    """For each option in turn, the words that carry its meaning. Their order within it is free."""
    frame = english.words("like want wish ask know whether")
    parts = re.split(r",? or |, |: ", question.lower().rstrip("?"))
    spelt = ([word for typed in part.split() for word in english.spelt_out(typed)] for part in parts)
    return [
        sorted(
            {
                lexicon.stem(word)
                for word in words
                if word in _MEANINGFUL or word not in english.CLOSED_CLASSES
            }
            - frame
        )
        for words in spelt
    ]
