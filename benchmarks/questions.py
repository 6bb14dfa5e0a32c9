"""How many questions are generated, how fast, and a sample of them to rate.

python -m benchmarks.questions DATA [--sample FILE --seed N]
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.datasets import BOTS, read_ambiguous, read_examples
from benchmarks.questions_bots import Bot
from rasa_topid.clarify.question import Question
from rasa_topid.clarify.question_writer import QuestionWriter
from rasa_topid.clarify.wording import Wording
from rasa_topid.encoder import Encoder
from rasa_topid.open_intents.model import OpenIntentModel

SAMPLE_PER_BOT = 50


def measure(data: Path, name: str, bot: Bot) -> None:
    ambiguous = read_ambiguous(data, name)
    asked = [question for message, _ in ambiguous if (question := bot.ask(message))]
    given = [bot.ask_between(message, list(replies)) for message, replies in ambiguous]
    times = []
    for (message, _), question in zip(ambiguous, given, strict=True):
        encoding, intents, wording = (
            bot.encoder.encode(message),
            [o.intent for o in question.options],
            Wording(),
        )
        start = time.process_time()
        bot.writer.ask(encoding, intents, wording)
        times.append(time.process_time() - start)
    print(
        f"{name}: generated {_generated(asked):.0%} of {len(asked)} asked, {_generated(given):.0%} of "
        f"{len(given)} between the true meanings; ask takes {1000 * median(times):.2f} ms of CPU"
    )


def sample(data: Path, name: str, bot: Bot, messages: list[str], seed: int) -> Iterator[dict]:
    """The first questions that the bot itself asks about `messages`, taken in random order."""
    examples = read_examples(data, name, "train_10")
    shuffled = random.Random(seed).sample(messages, len(messages))
    asked = ((message, question) for message in shuffled if (question := bot.ask(message)))
    for message, question in islice(asked, SAMPLE_PER_BOT):
        options = [
            {**vars(option), "examples": [e.text for e in examples if e.intent == option.intent][:3]}
            for option in question.options
        ]
        yield {"bot": name, "message": message, "question": question.text, "options": options}


def time_preparing(data: Path) -> None:
    examples = read_examples(data, "clinc150", "train")
    encoder, open_intents = Encoder.default(), OpenIntentModel.shipped()
    start = time.process_time()
    QuestionWriter.fit(examples, encoder, open_intents)
    print(f"preparing {len(examples):,} examples takes {time.process_time() - start:.0f} s of CPU")


def _generated(questions: list[Question]) -> float:
    return sum(question.source == "generated" for question in questions) / len(questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=Path, help="write 150 questions here, as JSON lines")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rows = []
    for name in BOTS:
        bot = Bot(read_examples(args.data, name, "train_10"))
        measure(args.data, name, bot)
        if args.sample:
            messages = [message for message, _ in read_ambiguous(args.data, name)]
            rows += sample(args.data, name, bot, messages, args.seed)
    time_preparing(args.data)
    if args.sample:
        lines = (json.dumps({"id": number, **row}) + "\n" for number, row in enumerate(rows))
        args.sample.write_text("".join(lines))


if __name__ == "__main__":
    main()
