"""What `discover`, `learn` and `audit` say of one model and one log."""

from functools import cached_property
from pathlib import Path

from rasa_topid.archive import open_bot
from rasa_topid.discovery.audit import audit
from rasa_topid.discovery.compare import NearestExample
from rasa_topid.discovery.discover import discover
from rasa_topid.discovery.learning import lessons, question_uses
from rasa_topid.discovery.log import Log
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.review.decisions import Decisions
from rasa_topid.discovery.review.settings import ask_rates
from rasa_topid.discovery.review.unmet import Unmet, lines_of
from rasa_topid.discovery.wordings import plain
from rasa_topid.judge import Rates


class Analysis:
    def __init__(self, model: Path, log: Log, decisions: Decisions, *, masks: bool) -> None:
        self.model = model
        self.bot = open_bot(model)
        clarifier = self.bot.clarifier
        self.reader = Reader(clarifier.analyser, masks=masks)
        self.found = discover(log.messages, self.reader, clarifier.judge, earlier=decisions.earlier())
        self.unmet = Unmet(self.found.groups, log.messages, self.reader)
        self.doubted = {known.intent: lines_of(known.messages, self.reader) for known in self.found.doubted}
        self.lessons = lessons(log.exchanges, clarifier, self.reader)
        self.questions = question_uses(log.exchanges)
        self.audit = audit(self.bot)
        self.nearest = NearestExample(clarifier)
        self.trained_on = {plain(example.text) for example in clarifier.examples}

    @cached_property
    def rates(self) -> dict[float | None, Rates]:
        return ask_rates(self.bot.clarifier.judge)
