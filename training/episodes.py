"""One step of training: a small bot's examples, messages to it, and ordinary texts, packed into arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np
import tensorflow as tf

from rasa_topid.encoder import BASE_LAYERS, WIDTH, Encoder
from rasa_topid.heads import Answer, Role, Safety, Stance
from rasa_topid.intents.examples import name_as_text
from training.bots import Bot, Intent, Line
from training.samples import Composer, Sample

Batch = dict[str, np.ndarray]
_FLOAT, _INT = tf.float32, tf.int32
# Texts stand end to end in rows. Positions count through all rows, and -1 pads.
SIGNATURE = {
    "states": tf.TensorSpec([None, None, WIDTH], _FLOAT),
    "texts": tf.TensorSpec([None, None], _INT),
    "roles": tf.TensorSpec([None, len(Role)], _FLOAT),
    "starts": tf.TensorSpec([None, 2], _FLOAT),
    "firsts": tf.TensorSpec([None], _INT),
    "answers": tf.TensorSpec([None, len(Answer)], _FLOAT),
    "safety": tf.TensorSpec([None, len(Safety)], _FLOAT),
    "vague": tf.TensorSpec([None, 2], _FLOAT),
    "follow_up": tf.TensorSpec([None, 2], _FLOAT),
    "clauses": tf.TensorSpec([None, None], _FLOAT),
    "stances": tf.TensorSpec([None, len(Stance)], _FLOAT),
    "examples": tf.TensorSpec([None, None], _INT),
    "example_tokens": tf.TensorSpec([None, None, None], _INT),
    "queries": tf.TensorSpec([None], _INT),
    "query_tokens": tf.TensorSpec([None, None], _INT),
    "targets": tf.TensorSpec([None, None], _FLOAT),
    "ordinary": tf.TensorSpec([None], _INT),
    "ordinary_vectors": tf.TensorSpec([None, WIDTH], _FLOAT),
}

_ROW, _LONGEST = 48, 110
_INTENTS, _EXAMPLES, _MESSAGES, _GENERAL, _ORDINARY = 14, 4, 44, 20, 22
_EXAMPLE_TOKENS, _QUERY_TOKENS = 16, 48
_LEFT_OUT = 0.1


@dataclass(frozen=True)
class Episode:
    examples: dict[str, list[Sample]]
    messages: list[Sample]
    ordinary: list[tuple[str, np.ndarray]]
    """Texts with their vectors from before training. Keeping near these keeps what MiniLM knew."""


class Episodes:
    def __init__(
        self, general: dict[str, list[str]], ordinary: Sequence[tuple[str, np.ndarray]], random: Random
    ) -> None:
        self._composer, self._random = Composer(general, random), random
        self._ordinary, self._has_general = ordinary, bool(general)
        self._chat = [
            Intent(name.partition("/")[2], lines={"e": list(map(Line.plain, texts))})
            for name, texts in general.items()
            if (name.startswith("chat/") and name != "chat/gibberish")
            or name in ("answers/yes", "answers/no")
        ]

    def draw(self, bot: Bot) -> Episode:
        random = self._random
        intents = self._some_intents(bot)
        kept = [intent for intent in intents[2:] if random.random() > _LEFT_OUT] + intents[:2]
        if bot.is_written and not any(intent.kind == "chat" for intent in bot.intents.values()):
            intents += (added := random.sample(self._chat, 2))
            kept += added
        examples, messages = {}, []
        most = random.randint(2, _EXAMPLES)
        for intent in intents:
            lines = random.sample(intent.lines["e"], min(len(intent.lines["e"]), most + 3))
            count = min(most, len(lines) - 1) or 1
            if intent in kept:
                examples[intent.name] = [
                    self._composer.example(intent, line, is_scored=False) for line in lines[:count]
                ]
                if bot.is_written and random.random() < 0.4:
                    examples[intent.name].append(Sample.unlabelled(name_as_text(intent.name) or "intent"))
            held = 3 if not bot.is_written else random.random() < (0.4 if intent.kind else 1)
            messages += [
                self._composer.example(intent, line, is_scored=True) for line in lines[count:][:held]
            ]
        if bot.is_written:
            own = [intent for intent in intents if intent.kind]
            messages += [self._composer.message_for(bot, own) for _ in range(_MESSAGES)]
        if self._has_general:
            messages += [self._composer.general_message() for _ in range(_GENERAL)]
        return Episode(examples, messages, random.sample(self._ordinary, _ORDINARY))

    def _some_intents(self, bot: Bot) -> list[Intent]:
        """Neighbours by name, in a large corpus: they share a service, so they are hard to tell apart."""
        intents = [bot.intents[name] for name in sorted(bot.intents) if not bot.intents[name].is_catch_all]
        if len(intents) > 3 * _INTENTS:
            start = self._random.randrange(len(intents))
            intents = (intents + intents)[start : start + 2 * _INTENTS]
        return self._random.sample(intents, min(len(intents), _INTENTS + 4 * bot.is_written))


def pack(episode: Episode) -> Batch:
    examples = [sample for own in episode.examples.values() for sample in own]
    ordinary = [Sample.unlabelled(text) for text, _ in episode.ordinary]
    encoder = Encoder.lower(BASE_LAYERS)
    read = [(sample, encoder.encode(sample.text)) for sample in (*examples, *ordinary, *episode.messages)]
    fixed = len(examples) + len(ordinary)
    read[fixed:] = [pair for pair in read[fixed:] if 0 < len(pair[1].token_ids) <= _LONGEST]
    states = [encoding.windows[0].layers[BASE_LAYERS] for _, encoding in read]
    firsts, shape = _places(list(map(len, states)))
    size = shape[0] * shape[1]
    flat, texts = np.zeros((size, WIDTH), np.float32), np.full(size, -1)
    roles, starts = np.zeros((size, len(Role))), np.zeros((size, 2))
    clauses, tokens = [], []
    for number, ((sample, encoding), own, first) in enumerate(zip(read, states, firsts, strict=True)):
        flat[first : first + len(own)], texts[first : first + len(own)] = own, number
        offsets, character = np.array([start for start, _ in encoding.token_spans]), 0
        for index, clause in enumerate(sample.clauses):
            begin = first + 1 + offsets.searchsorted(character)
            for piece in clause.pieces:
                left, right = first + 1 + offsets.searchsorted([character, character + len(piece.text)])
                character += len(piece.text) + 1
                if piece.role is not None:
                    roles[left:right, piece.role] = 1
            if sample.has_true_clauses:
                starts[begin:right, 0] = 1
                starts[begin] = (0, 1) if index else (1, 0)
            clauses.append(clause)
            tokens.append(range(begin, right) or range(first, first + 1))

    members = np.zeros((len(clauses), size))
    for row, span in enumerate(tokens):
        members[row, span] = 1
    names = list(episode.examples)
    counts = np.cumsum([0, *map(len, episode.examples.values())])
    groups = [range(*bounds) for bounds in pairwise(counts)]
    queries = [row for row, clause in enumerate(clauses) if clause.intents is not None]
    targets = np.array([[name in clauses[row].intents for name in names] for row in queries], float)
    targets = np.column_stack([targets, ~targets.any(axis=1)])
    example_rows = _padded(groups)
    samples = [sample for sample, _ in read]
    batch = {
        "states": flat.reshape(*shape, WIDTH),
        "texts": texts.reshape(shape),
        "roles": roles,
        "starts": starts,
        "firsts": firsts,
        "answers": _allowed([sample.answers for sample in samples], len(Answer)),
        "safety": _allowed([sample.safety for sample in samples], len(Safety)),
        "vague": [(sample.is_vague is False, sample.is_vague is True) for sample in samples],
        "follow_up": [(sample.is_follow_up is False, sample.is_follow_up is True) for sample in samples],
        "clauses": members,
        "stances": _allowed([clause.stances for clause in clauses], len(Stance)),
        "examples": example_rows,
        "example_tokens": _padded([span[:_EXAMPLE_TOKENS] for span in tokens[: len(examples)]] + [[]])[
            example_rows
        ],
        "queries": queries,
        "query_tokens": _padded([tokens[row][-_QUERY_TOKENS:] for row in queries]),
        "targets": targets / targets.sum(axis=1, keepdims=True),
        "ordinary": range(len(examples), fixed),
        "ordinary_vectors": [vector for _, vector in episode.ordinary],
    }
    return {name: np.asarray(batch[name], spec.dtype.as_numpy_dtype) for name, spec in SIGNATURE.items()}


def _places(lengths: list[int]) -> tuple[list[int], tuple[int, int]]:
    """Each text's first position, and the rows' shape. Longest first, each in the first row with room."""
    width = max(_ROW, *lengths)
    used: list[int] = []
    firsts = [0] * len(lengths)
    for text in np.argsort(lengths)[::-1]:
        row = next((row for row, taken in enumerate(used) if taken + lengths[text] <= width), len(used))
        used += [0] * (row == len(used))
        firsts[text] = row * width + used[row]
        used[row] += lengths[text]
    return firsts, (len(used), width)


def _padded(rows: Sequence[Sequence[int]]) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([[*row, *[-1] * (width - len(row))] for row in rows])


def _allowed(labels: Sequence[Sequence[int]], count: int) -> list[list[bool]]:
    return [[label in own for label in range(count)] for own in labels]
