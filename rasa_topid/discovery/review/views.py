"""The pages of the review. They change nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil
from typing import Any

from flask import Blueprint, current_app, redirect, request
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, Environment, PackageLoader

from rasa_topid.discovery.audit import Suspect
from rasa_topid.discovery.naming import intent_name
from rasa_topid.discovery.pages import environment
from rasa_topid.discovery.reader import Reader
from rasa_topid.discovery.review import settings
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.review.decisions import fingerprint
from rasa_topid.discovery.review.examples import Place
from rasa_topid.discovery.review.scaffold import RASAS_INTENTS
from rasa_topid.discovery.review.sitting import MOST_COMPARED, Sitting
from rasa_topid.discovery.review.training import STAGES
from rasa_topid.discovery.review.unmet import MOST_EXAMPLES, Line, Request
from rasa_topid.discovery.wordings import plain
from rasa_topid.intents.examples import base_intent
from rasa_topid.questions.question import MAX_LABEL
from rasa_topid.wiring.yaml_file import YamlFile

pages = Blueprint("pages", __name__)

_ROWS_A_PAGE = 50


def current() -> Sitting:
    sitting: Sitting = current_app.config["SITTING"]
    return sitting


def render(template: str, **values: Any) -> str:
    sitting = current()
    with sitting.lock:
        found = _environment(sitting.analysis.reader).get_template(template)
        return found.render(sitting=sitting, analysis=sitting.analysis, **values)


@lru_cache(maxsize=1)
def _environment(reader: Reader) -> Environment:
    """That of the reports, whose styles and parts the review shares."""
    shared = environment(reader)
    assert shared.loader
    shared.loader = ChoiceLoader([PackageLoader("rasa_topid.discovery.review"), shared.loader])
    shared.globals |= {
        "stages": STAGES,
        "most_examples": MOST_EXAMPLES,
        "most_compared": MOST_COMPARED,
        "longest_label": MAX_LABEL,
    }
    return shared


class Todo:
    """What is left to review, by the files and the decisions as they are now."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting, self._analysis = sitting, sitting.analysis
        self.decisions = sitting.decisions()
        self._places = {(plain(place.text), place.intent): place for place in sitting.examples().all()}
        self._taught = dict(self._places.keys())
        self._untrained = {t: i for t, i in self._taught.items() if t not in self._analysis.trained_on}
        self.requests = self._analysis.unmet.requests(self.decisions)

    @cached_property
    def intents(self) -> list[str]:
        return sorted({*(intent for _, intent in self._places), *self._analysis.bot.intent_model.intents})

    def intent_for(self, title: str) -> str:
        return intent_name(title, {*RASAS_INTENTS, *map(base_intent, self.intents)})

    def added_to(self, found: Request) -> str | None:
        return found.added_to(self._untrained)

    @cached_property
    def open_requests(self) -> list[Request]:
        return [found for found in self.requests.values() if not (found.is_dismissed or self.added_to(found))]

    def doubted(self) -> dict[str, list[Line]]:
        left = {
            intent: [line for line in lines if plain(line.shown) not in self._taught]
            for intent, lines in self._analysis.doubted.items()
        }
        return {intent: lines for intent, lines in left.items() if lines}

    def learned(self, *, rejected: bool = False) -> dict[str, list[str]]:
        """The masked texts by intent."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for example in self._analysis.lessons.examples:
            text = self._analysis.reader.shown(example.text)
            is_rejected = fingerprint(text, example.intent) in self.decisions.rejected
            if plain(text) not in self._taught and is_rejected == rejected:
                found[example.intent][plain(text)] = text
        return {intent: list(texts.values()) for intent, texts in found.items()}

    def place(self, text: str, intent: str) -> Place | None:
        return self._places.get((plain(text), intent))

    def where(self, place: Place) -> str:
        folder = self._sitting.project.folder
        file = place.file.relative_to(folder) if place.file.is_relative_to(folder) else place.file
        return f"{file.as_posix()}:{place.line}"

    def suspects(self, *, confirmed: bool = False) -> list[Suspect]:
        """Those that still stand where the model found them."""
        return [
            suspect
            for suspect in self._analysis.audit.suspects
            if self.place(suspect.text, suspect.intent)
            and (not suspect.is_copy or self.place(suspect.text, suspect.likelier))
            and (fingerprint(suspect.text, suspect.intent) in self.decisions.confirmed) == confirmed
        ]


@dataclass(frozen=True)
class Slice:
    """The part of a long list that `?page=` asks for."""

    items: Sequence[Any]
    number: int
    pages: int

    @classmethod
    def of(cls, items: Sequence[Any]) -> "Slice":
        last = max(ceil(len(items) / _ROWS_A_PAGE), 1)
        number = min(max(request.args.get("page", 1, type=int), 1), last)
        return cls(items[(number - 1) * _ROWS_A_PAGE : number * _ROWS_A_PAGE], number, last)


def _page(rule: str) -> Callable[[Callable[[Todo], Any]], None]:
    """Make a page of a function that gives its template's values, or None if its subject is gone."""

    def register(values_of: Callable[[Todo], Any]) -> None:
        def view() -> ResponseReturnValue:
            with current().lock:
                todo, name = Todo(current()), rule.strip("/") or "requests"
                if (values := values_of(todo)) is None:
                    return redirect("./")
                return render(f"{name}.html", todo=todo, section=name, **values)

        pages.add_url_rule(rule, values_of.__name__, view)

    return register


@_page("/")
def requests_page(todo: Todo) -> dict[str, Any]:
    by_trend = request.args.get("order") == "trend"
    listed = sorted(todo.open_requests, key=lambda found: -found.growth) if by_trend else todo.open_requests
    return {"listed": Slice.of(listed), "by_trend": by_trend}


@_page("/request")
def request_page(todo: Todo) -> dict[str, Any] | None:
    if not (found := todo.requests.get(todo.decisions.head(request.args.get("name", "")))):
        return None
    sitting, values = current(), defaultdict(list)
    scaffold = sitting.scaffold(Changes(sitting.project.folder))
    for example in scaffold.examples_from(found.example_texts(), "", sitting.analysis.bot):
        for entity in example.entities:
            values[entity.name].append(example.text[entity.start : entity.end])
    return {"found": found, "lines": Slice.of(found.lines), "values": values}


@_page("/doubted")
def doubted_page(todo: Todo) -> dict[str, Any] | None:
    intent = request.args.get("intent", "")
    return {"intent": intent, "lines": Slice.of(lines)} if (lines := todo.doubted().get(intent)) else None


@_page("/answers")
def answers_page(todo: Todo) -> dict[str, Any]:
    return {"learned": Slice.of([(intent, t) for intent, texts in todo.learned().items() for t in texts])}


@_page("/examples")
def examples_page(_: Todo) -> dict[str, Any]:
    return {"collisions": Slice.of(current().analysis.audit.collisions)}


@_page("/questions")
def questions_page(_: Todo) -> dict[str, Any]:
    config, audit = YamlFile(current().project.config), current().analysis.audit
    offered = [label for label in audit.labels if label.is_offered]
    return {
        "labels": sorted(offered, key=lambda label: not label.weakness),
        "own_labels": settings.labels(config),
        "rate": settings.ask_rate(config),
    }


@_page("/train")
def train_page(_: Todo) -> dict[str, Any]:
    return {}


@pages.get("/progress")
def progress() -> dict[str, Any]:
    return {"progress": render("progress.html")} if current().is_training else {"trained": True}
