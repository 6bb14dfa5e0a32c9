"""The RoBERTa teacher whose soft labels the shipped network learns from.

It needs PyTorch and transformers, and nothing of rasa-topid.

python benchmarks/open_intents/teacher.py fit teacher.pt labelled.jsonl
python benchmarks/open_intents/teacher.py label teacher.pt texts.jsonl > taught.jsonl
"""

import json
import random
import re
import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

BASE = "FacebookAI/roberta-base"
LAYERS, FROZEN_LAYERS = 10, 3
EPOCHS = 3
BATCH_TOKENS = 1024
REACH = 24
# The words of rasa-topid's encoder: a punctuation mark stands alone.
WORD = re.compile(r"[^\W_]+|\S")


class Teacher(nn.Module):
    """Scores each word's tag, each (action's first word, object's last word) pair, and existence."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.body = AutoModel.from_pretrained(
            BASE,
            num_hidden_layers=LAYERS,
            add_pooling_layer=False,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.05,
        )
        self.body.embeddings.requires_grad_(False)
        self.body.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.heads = nn.Linear(self.body.config.hidden_size, 4 + 2 + 2 * 128)
        self.distance = nn.Parameter(-4 - torch.arange(-REACH, REACH + 1).sub(2).abs() / 8)

    def prepare(self, row: dict) -> dict:
        text = row["text"]
        tokens = self.tokenizer(" " + re.sub("[‘’]", "'", text), truncation=True, max_length=256)
        words = [(word.span(), tokens.char_to_token(word.start() + 1)) for word in WORD.finditer(text)]
        return {**row, "ids": tokens["input_ids"], "words": [word for word in words if word[1] is not None]}

    def forward(self, rows: list[dict]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        ids = padded([row["ids"] for row in rows], self.tokenizer.pad_token_id)
        firsts = padded([[token for _, token in row["words"]] for row in rows], 0)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.body(ids, attention_mask=ids != self.tokenizer.pad_token_id).last_hidden_state
        scores = self.heads(states.float())
        by_word = scores[torch.arange(len(rows))[:, None], firsts]
        _, tags, acts, is_acted_on, actions, objects = by_word.split([1, 3, 1, 1, 128, 128], dim=-1)
        places = torch.arange(firsts.shape[1])
        apart = (places - places[:, None]).clamp(-REACH, REACH) + REACH
        pairs = actions @ objects.mT / 8 + acts + is_acted_on.mT + self.distance[apart]
        return scores[:, 0, 0], tags, pairs


def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows], dtype=torch.long)


def batches(rows: list[dict]) -> list[list[dict]]:
    groups: list[list[dict]] = [[]]
    for row in sorted(rows, key=lambda row: len(row["ids"]) + random.random()):
        if (len(groups[-1]) + 1) * len(row["ids"]) > BATCH_TOKENS:
            groups.append([])
        groups[-1].append(row)
    random.shuffle(groups)
    return groups


def loss(teacher: Teacher, rows: list[dict]) -> torch.Tensor:
    existence, tags, pairs = teacher(rows)
    true_tags = padded([[0] * len(row["words"]) for row in rows], -100)
    true_pairs = torch.zeros_like(pairs)
    for number, row in enumerate(rows):
        for intent in row["intents"]:
            action, thing = (
                [
                    place
                    for place, ((first, last), _) in enumerate(row["words"])
                    if first < end and last > start
                ]
                for start, end in (intent["action_span"], intent["object_span"])
            )
            if action and thing:
                true_tags[number, thing] = 2
                true_tags[number, action] = 1
                true_pairs[number, action[0], thing[-1]] = 1
    real = true_tags >= 0
    exists = torch.tensor([float(bool(row["intents"])) for row in rows])
    binary = functional.binary_cross_entropy_with_logits
    return (
        functional.cross_entropy(tags.mT, true_tags, reduction="sum")
        + binary(pairs, true_pairs, (real[:, None] & real[:, :, None]).float(), reduction="sum")
        + binary(existence, exists, reduction="sum")
    ) / 32


def read(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def sometimes_lower(row: dict) -> dict:
    return {**row, "text": row["text"].lower()} if row["text"].isascii() and random.random() < 0.1 else row


def fit(teacher: Teacher, weights: Path, labelled: Path) -> None:
    body = [weight for weight in teacher.body.parameters() if weight.requires_grad]
    heads = [*teacher.heads.parameters(), teacher.distance]
    optimizer = torch.optim.AdamW([{"params": body}, {"params": heads}], betas=(0.9, 0.98), fused=True)
    teacher.train()
    for epoch in range(EPOCHS):
        groups = batches([teacher.prepare(sometimes_lower(row)) for row in read(labelled)])
        for step, rows in enumerate(groups):
            progress = (epoch + (step + 1) / len(groups)) / EPOCHS
            for group, peak in zip(optimizer.param_groups, (7e-5, 7e-4), strict=True):
                group["lr"] = peak * min(progress / 0.03, 1 - progress)
            value = loss(teacher, rows)
            value.backward()
            nn.utils.clip_grad_norm_(body + heads, 5.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            print(f"epoch {epoch + 1} step {step + 1}/{len(groups)} loss {value.item():.3f}", file=sys.stderr)
        torch.save(teacher.state_dict(), weights)


@torch.inference_mode()
def label(teacher: Teacher, weights: Path, texts: Path) -> None:
    """Print each row with `soft`: the chances of an intent, of each tag and of each pair, by offset."""
    teacher.load_state_dict(torch.load(weights, weights_only=True))
    teacher.eval().body.to(torch.bfloat16)
    for rows in batches([teacher.prepare(row) for row in read(texts)]):
        existence, tags, pairs = teacher(rows)
        for row, exists, tag, pair in zip(rows, existence, tags.softmax(-1), pairs.sigmoid(), strict=True):
            starts = [start for (start, _), _ in row.pop("words")]
            likely = (pair[: len(starts), : len(starts)] > 0.02).nonzero().tolist()
            row["soft"] = {
                "existence": round(exists.sigmoid().item(), 3),
                "tags": [
                    [start, round(action, 3), round(thing, 3)]
                    for start, (none, action, thing) in zip(starts, tag.tolist(), strict=False)
                    if none < 0.995
                ],
                "pairs": [[starts[a], starts[o], round(pair[a, o].item(), 3)] for a, o in likely],
            }
            del row["ids"]
            print(json.dumps(row))


if __name__ == "__main__":
    random.seed(0)
    torch.manual_seed(0)
    {"fit": fit, "label": label}[sys.argv[1]](Teacher(), Path(sys.argv[2]), Path(sys.argv[3]))
