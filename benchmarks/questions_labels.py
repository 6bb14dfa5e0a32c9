"""How near the automatic labels come to the ideal titles of the model-written bots, and how fast.

python -m benchmarks.questions_labels [--every N] [--show]
"""

import argparse
import time
from collections import Counter
from statistics import mean

from rasa_topid.intents.examples import Entity, Example
from rasa_topid.message import Analyser
from rasa_topid.questions.vocabulary import keys_of
from rasa_topid.questions.wording import Wording
from rasa_topid.questions.writer import QuestionWriter
from training.bots import Bot, written_bots


def examples_of(bot: Bot) -> list[Example]:
    return [
        Example(
            line.text,
            intent.name,
            tuple(
                Entity(name, at := line.text.find(value), at + len(value)) for value, name in line.entities
            ),
        )
        for intent in bot.intents.values()
        for line in intent.lines["e"]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth bot")
    parser.add_argument("--first", type=int, default=0, help="start with this bot")
    parser.add_argument("--show", action="store_true", help="print each label beside its title")
    args = parser.parse_args()
    analyser, wording = Analyser.default(), Wording()
    overlaps, sources, weak, seconds, fitted = [], Counter[str](), 0, 0.0, 0
    for bot in written_bots()[args.first :: args.every]:
        start = time.process_time()
        writer = QuestionWriter.fit(examples_of(bot), analyser)
        seconds, fitted = seconds + time.process_time() - start, fitted + len(bot.intents)
        reasons, anything = writer.weak_labels(wording), analyser.analyse("help").whole
        for intent in (intent for intent in bot.intents.values() if intent.kind != "chat"):
            label, question = writer.label(intent.name, wording), writer.ask(anything, [intent.name], wording)
            ours, ideal = keys_of(label), keys_of(intent.title)
            overlaps.append(2 * len(ours & ideal) / (len(ours) + len(ideal) or 1))
            sources[question.source] += 1
            weak += intent.name in reasons
            if args.show:
                print(intent.title, question.text, reasons.get(intent.name, ""), sep=" | ")
    print(
        f"{len(overlaps)} intents: word F1 with the title {mean(overlaps):.3f}, composed "
        f"{sources['generated'] / len(overlaps):.0%}, flagged as weak {weak / len(overlaps):.0%}; "
        f"fitting takes {1000 * seconds / fitted:.0f} ms of CPU an intent"
    )


if __name__ == "__main__":
    main()
