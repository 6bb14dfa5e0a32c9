"""Trains the judge's scorer on bots that the encoder never saw, so that its chances hold for a new bot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np
from scipy.optimize import minimize

from rasa_topid.encoder import softmax
from rasa_topid.intents.examples import name_as_text
from rasa_topid.intents.features import Features
from rasa_topid.intents.index import SHORTLIST, Evidence, ExampleIndex
from rasa_topid.intents.scorer import Scorer, intent_inputs, network, unknown_inputs
from rasa_topid.message import Analyser
from training.bots import Bot, Intent, general_messages

_HIDDEN, _STEPS, _PENALTY = 12, 150, 4e-3
_LEFT_OUT = 1 / 8
# The most intents in each variant of a bot.
_WRITTEN_SIZES, _PUBLIC_SIZES = (30, 30, 30, 5, 2), (80, 40, 25, 15, 12, 4)
# How often each kind of message is taken to reach a bot. The calibration rests on this.
_SHARES = {
    "customer": 0.36,
    "indirect": 0.06,
    "example": 0.29,
    "vague": 0.07,
    "blurred": 0.04,
    "missing": 0.05,
    "near miss": 0.03,
    "left out": 0.02,
    "left-out example": 0.12,
    "no request": 0.04,
    "stray": 0.03,
}
_LARGE_CORPORA = ("vira_vaccine", "thingpedia", "ms_luis_skills", "nlupp_banking", "multidogo", "sgd")
_SERVED = ("customer", "indirect", "example", "vague", "blurred")


def unseen(bots: Sequence[Bot]) -> list[Bot]:
    """Those that the encoder never saw, and the corpora so large that it saw a small part."""
    return [bot for bot in bots if bot.is_held_out or bot.name in _LARGE_CORPORA]


@dataclass(frozen=True)
class Trial:
    bot: str
    text: str
    kind: str
    evidence: Evidence
    is_right: np.ndarray
    """For each intent of the shortlist."""


def trials(bots: Sequence[Bot], analyser: Analyser, random: Random) -> Iterator[Trial]:
    """Each bot's messages, judged by variants of it that have fewer intents and examples."""

    @cache
    def read(text: str) -> Features:
        return Features.of(analyser.analyse(text).whole)

    general = general_messages()
    strays = [*3 * general["chat/gibberish"], *general["answers/wait"][::3], *general["framing/story"][::2]]
    strays += [line.text for bot in bots for line in bot.missing[:5]]
    for bot in bots:
        for variant, size in enumerate(_WRITTEN_SIZES if bot.is_written else _PUBLIC_SIZES):
            intents = [intent for intent in bot.intents.values() if not intent.is_catch_all]
            intents = random.sample(intents, min(len(intents), size))
            kept = [
                i for i in intents if (bot.is_written and not variant) or random.random() > _LEFT_OUT
            ] or intents
            groups, messages = [], []
            for intent in intents:
                texts = list(dict.fromkeys(line.text for line in intent.lines["e"]))[:14]
                random.shuffle(texts)
                held = min(variant % 3 if bot.is_written else 3, len(texts) - 2) if len(texts) > 2 else 0
                if intent in kept:
                    name = name_as_text(intent.name)[:60] or "intent"
                    groups.append([read(text) for text in (name, *texts[held:][: random.choice([5, 8, 11])])])
                messages += _messages(intent, texts[: held if intent in kept else 6], is_kept=intent in kept)
            missing = [*bot.missing, *bot.customers_missing]
            messages += [
                ("missing", line.text, ()) for line in random.sample(missing, min(len(missing), 2 * size))
            ]
            names = np.array([intent.name for intent in kept])
            messages += [
                ("vague", v.line.text, v.meanings) for v in bot.vague if np.isin(v.meanings, names).any()
            ]
            if bot.is_written and not variant:
                messages += [("blurred", vague.line.text, vague.meanings) for vague in bot.blurred]
                messages += [("stray", text, ()) for text in random.sample(strays, 25)]
            index = ExampleIndex.fit(groups)
            for kind, text, meanings in messages:
                if read(text).length:
                    evidence = index.measure(read(text))
                    yield Trial(bot.name, text, kind, evidence, np.isin(names[evidence.shortlist], meanings))


def _messages(
    intent: Intent, held: list[str], *, is_kept: bool
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    yield from (("example" if is_kept else "left-out example", text, (intent.name,)) for text in held)
    for kind, mark in (("customer", "customer"), ("indirect", "+")):
        yield from (
            (kind if is_kept else "left out", line.text, (intent.name,)) for line in intent.lines[mark]
        )
    for mark, lines in intent.lines.items():
        if is_kept and mark.startswith("-"):
            yield from (("near miss" if mark == "-near" else "no request", line.text, ()) for line in lines)


def fit_scorer(drawn: Sequence[Trial]) -> Scorer:
    kinds = np.array([trial.kind for trial in drawn])
    weights = np.zeros(len(drawn))
    for kind, share in _SHARES.items():
        weights[kinds == kind] = share / max((kinds == kind).sum(), 1)
    rows = [intent_inputs(trial.evidence) for trial in drawn]
    listed = [n for n, trial in enumerate(drawn) if len(trial.is_right) == SHORTLIST and trial.is_right.any()]
    # A vague message spreads its chance over its meanings.
    targets = np.array([drawn[n].is_right / drawn[n].is_right.sum() for n in listed])
    intent = _fit(np.array([rows[n] for n in listed]), targets, weights[listed])
    summaries = [
        unknown_inputs(trial.evidence, network(row, *intent)) for trial, row in zip(drawn, rows, strict=True)
    ]
    return Scorer(*intent, *_fit(np.array(summaries)[:, None], ~np.isin(kinds, _SERVED)[:, None], weights))


def _fit(rows: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Softmax over each trial's rows, or a sigmoid if it has one. Gives what `network` takes."""
    count, choices, width = rows.shape
    flat = rows.reshape(-1, width)
    mean, spread = flat.mean(axis=0), flat.std(axis=0) + 1e-3
    inputs = np.column_stack([(flat - mean) / spread, np.ones(len(flat))]).astype(np.float32)
    weights, size = weights / weights.sum(), (width + 1) * (_HIDDEN + 1)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        inward, outward = (
            parameters[:size].reshape(width + 1, -1).astype(np.float32),
            parameters[size:].astype(np.float32),
        )
        sums = inputs @ inward
        hidden = np.tanh(sums[:, 1:])
        logits = (sums[:, 0] + hidden @ outward).reshape(count, choices)
        truth = targets
        if choices == 1:
            logits, truth = np.column_stack([logits, np.zeros(count)]), np.column_stack([targets, ~targets])
        chances = softmax(logits.astype(float))
        error = ((chances - truth) * weights[:, None])[:, :choices].ravel().astype(np.float32)
        back = np.column_stack([error, error[:, None] * outward * (1 - hidden**2)])
        gradient = np.concatenate([(inputs.T @ back).ravel(), error @ hidden])
        fit = -weights @ (truth * np.log(chances + 1e-12)).sum(axis=1)
        return fit + _PENALTY * parameters @ parameters / 2, gradient + _PENALTY * parameters

    start = np.random.default_rng(0).normal(0, 0.1, size + _HIDDEN)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    inward = found[:size].reshape(width + 1, -1)
    scaled = inward[:-1] / spread[:, None]
    return np.vstack([scaled, inward[-1] - mean @ scaled]), found[size:]
