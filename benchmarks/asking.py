"""How often the bot asks, errs and gets there, beside Rasa's DIET and the paper's rule.

python -m benchmarks.asking DATA CACHE

DIET is trained once for each bot and kept in CACHE. The plot of errors against questions goes there too.
"""

import argparse
import logging
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import structlog
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.metrics import matthews_corrcoef

from benchmarks import diet
from benchmarks.asking_conversations import Outcome, converse
from benchmarks.datasets import BOTS, read_ambiguous, read_examples
from rasa_topid.clarify.ambiguity import AmbiguityJudge, AmbiguityOptions, Verdict
from rasa_topid.clarify.intent_model import IntentModel
from rasa_topid.encoder import Encoder, Encoding
from rasa_topid.intents.examples import Example

PARTS = ("young", "conversations", "grown", "traffic")
_HEADER = (
    "| Bot | Set-up | Accuracy | Interrupted | Wrong flow | Reached | Options | Ambiguous asked about |\n"
    "|---|---|---|---|---|---|---|---|"
)


class Bot:
    def __init__(self, data: Path, name: str, split: str) -> None:
        self.name, self.examples = name, read_examples(data, name, split)
        self.clear = read_examples(data, name, "test")
        self.vague = [Example(text, "") for text, _ in read_ambiguous(data, name)] if name in BOTS else []
        start = time.process_time()
        self.model = IntentModel.fit(self.examples, Encoder.default())
        self.default = self.judge()
        self.training_seconds = time.process_time() - start

    def judge(self, **options: float) -> AmbiguityJudge:
        return AmbiguityJudge.fit(self.model, self.examples, Encoder.default(), AmbiguityOptions(**options))

    def read(self, messages: Sequence[Example], *readers: Callable[[Encoding], object]) -> list[list]:
        """Each reader's results. They take a message in turn, so that it is encoded and scored once."""
        encodings = Encoder.default().encode_all(message.text for message in messages)
        return [list(column) for column in zip(*([r(e) for r in readers] for e in encodings), strict=True)]

    def best(self, encoding: Encoding) -> str:
        return self.model.intents[self.model.belief(encoding).ranked[0]]

    def is_right(self, guesses: Sequence[str]) -> np.ndarray:
        return np.array(
            [guess == message.intent for guess, message in zip(guesses, self.clear, strict=False)]
        )

    def print_row(self, set_up: str, guesses: Sequence[str], outcomes: Sequence[Outcome]) -> None:
        """`outcomes` are those of the clear messages, and then of the vague ones."""
        pairs = list(zip(self.clear, outcomes, strict=False))
        shares = [
            self.is_right(guesses),
            [bool(o.offered or not o.ran) for _, o in pairs],
            [bool(set(o.ran) - {m.intent}) for m, o in pairs],
            [m.intent in o.ran + o.clicked for m, o in pairs],
        ]
        options = [len(o.offered) for _, o in pairs if o.offered]
        vague = outcomes[len(self.clear) :]
        asked, stopped = np.mean([(bool(o.offered), not o.ran) for o in vague], axis=0)
        cells = [f"{np.mean(share):.1%}" for share in shares]
        cells += [f"{np.mean(options):.2f}", f"{asked:.0%}"] if options else ["", f"{stopped:.0%} fall back"]
        print(f"| {self.name} | {set_up} | {' | '.join(cells)} |", flush=True)


@dataclass(frozen=True)
class Curve:
    name: str
    doubts: Sequence[float]
    is_right: np.ndarray


def as_outcomes(verdicts: Sequence[Verdict]) -> list[Outcome]:
    """What a conversation would make of each verdict, if every button leads to its flow."""
    outcomes = []
    for verdict in verdicts:
        intents = () if verdict.kind == "lost" else tuple(c.intent for c in verdict.candidates)
        outcomes.append(Outcome(intents) if verdict.kind == "sure" else Outcome((), intents, intents))
    return outcomes


def young(bot: Bot, parses: dict[str, diet.Parse] | None, *, in_conversation: bool) -> list[Curve]:
    messages = bot.clear + bot.vague
    readers = [bot.best, bot.model.belief, bot.default.assess, bot.judge(t2=0.3).assess]
    if parses:
        readers.append(lambda encoding: bot.default.assess(encoding, parses[encoding.text].ranking))
    guesses, beliefs, ours, papers, *behind = bot.read(messages, *readers)
    if in_conversation:
        bot.print_row("rasa-topid, in conversation", guesses, converse(bot.examples, messages))
    bot.print_row("rasa-topid, the judge alone", guesses, as_outcomes(ours))
    bot.print_row("The paper's rule, `t2: 0.3`", guesses, as_outcomes(papers))
    curves = [Curve("rasa-topid", [b.risk for b in beliefs], bot.is_right(guesses))]
    if parses:
        bot.print_row(
            "The judge alone, behind DIET",
            [v.candidates[0].intent for v in behind[0]],
            as_outcomes(behind[0]),
        )
        theirs = [parses[message.text] for message in messages]
        tops = [next(iter(parse.ranking.items()), ("", 0)) for parse in theirs]
        names = [name for name, _ in tops]
        outcomes = [Outcome(() if p.fell_back else (name,)) for p, name in zip(theirs, names, strict=True)]
        bot.print_row("DIET with its fallback", names, outcomes)
        curves.append(
            Curve("DIET, by confidence", [-confidence for _, confidence in tops], bot.is_right(names))
        )
    return [
        *curves,
        Curve("The paper's margin, on our model", [-b.lead for b in beliefs], bot.is_right(guesses)),
    ]


def grown(bot: Bot) -> None:
    guesses, *verdicts = bot.read(
        bot.clear + bot.vague,
        bot.best,
        bot.default.assess,
        bot.judge(max_ask_rate=0.15, max_lost_rate=0).assess,
    )
    for set_up, own in zip(("defaults", "`max_ask_rate: 0.15`, `max_lost_rate: 0`"), verdicts, strict=True):
        bot.print_row(f"All examples, {set_up}", guesses, as_outcomes(own))


def out_of_scope(bot: Bot, strangers: list[Example]) -> str:
    judges = {"defaults": bot.default}
    judges |= {f"`max_lost_rate: {rate}`": bot.judge(max_lost_rate=rate) for rate in (0.02, 0.03, 0.05)}
    lines = []
    columns = bot.read(bot.clear + strangers, *(judge.assess for judge in judges.values()))
    for set_up, verdicts in zip(judges, columns, strict=True):
        known, unknown = np.split(np.array([verdict.kind for verdict in verdicts]), [len(bot.clear)])
        lines.append(
            f"{bot.name}, {len(bot.examples):,} examples, {set_up}: {np.mean(unknown == 'lost'):.1%} of "
            f"out-of-scope messages are lost and {np.mean(unknown != 'sure'):.1%} are not acted on; "
            f"{np.mean(known == 'lost'):.1%} of the rest are lost."
        )
    return "\n".join(lines)


def traffic(bot: Bot) -> str:
    """HINT3's measure, in which "out of scope" is one more class."""
    (verdicts,) = bot.read(bot.clear, bot.default.assess)

    def score(*acted_on: str) -> float:
        guesses = [v.candidates[0].intent if v.kind in acted_on else "" for v in verdicts]
        return matthews_corrcoef([message.intent for message in bot.clear], guesses)

    return (
        f"{bot.name}: MCC {score('sure'):.3f} if a question counts as out of scope, "
        f"{score('sure', 'torn', 'unsure'):.3f} if it counts as its first option."
    )


def plot(curves: dict[str, list[Curve]], path: Path) -> None:
    figure = Figure(figsize=(4 * len(curves), 3.2), layout="constrained")
    for axes, (name, own) in zip(
        figure.subplots(1, len(curves), squeeze=False)[0], curves.items(), strict=True
    ):
        asked = np.linspace(0, 0.5, 51)
        for curve, style in zip(
            own, ("C0-", "C3-", "C1--") if len(own) == 3 else ("C0-", "C1--"), strict=True
        ):
            count = len(curve.is_right)
            errors = np.cumsum(~curve.is_right[np.argsort(curve.doubts[:count])]) / count
            axes.plot(asked, errors[((1 - asked) * (count - 1)).astype(int)], style, label=curve.name)
        axes.set(title=name, xlabel="Clear messages asked about", ylabel="Wrong flow run unasked", ylim=0)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="conversations needs young")
    parser.add_argument("--diet", nargs="*", choices=BOTS, default=BOTS, help="the bots to compare with DIET")
    args = parser.parse_args()
    os.environ.update(RASA_TELEMETRY_ENABLED="false", LOG_LEVEL="ERROR", TF_CPP_MIN_LOG_LEVEL="3")
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    args.cache.mkdir(parents=True, exist_ok=True)
    strangers = read_examples(args.data, "clinc150", "oos_test")
    notes, curves = [], {}
    print(_HEADER)
    for name in BOTS if "young" in args.parts else ():
        bot = Bot(args.data, name, "train_10")
        texts = [message.text for message in bot.clear + bot.vague]
        parses = diet.parses(args.data, name, args.cache, texts) if name in args.diet else None
        curves[name] = young(bot, parses, in_conversation="conversations" in args.parts)
        notes.append(
            f"{name}, {len(bot.examples):,} examples: fitted in {bot.training_seconds:.1f} CPU-seconds."
        )
        if name == "clinc150":
            notes.append(out_of_scope(bot, strangers))
    if curves:
        plot(curves, args.cache / "asking.png")
    if "grown" in args.parts:
        grown(Bot(args.data, "banking77", "train"))
        bot = Bot(args.data, "clinc150", "train")
        notes.append(
            f"{bot.name}, {len(bot.examples):,} examples: fitted in {bot.training_seconds:.1f} CPU-seconds."
        )
        notes.append(out_of_scope(bot, strangers))
    for name in ("hint3-curekart", "hint3-sofmattress") if "traffic" in args.parts else ():
        notes.append(traffic(Bot(args.data, name, "train")))
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
