"""What the page's forms do. Each answers with an order for the page's script, as JSON."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, abort, request

from rasa_topid.discovery.review import settings
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.review.chat import Chat
from rasa_topid.discovery.review.decisions import fingerprint
from rasa_topid.discovery.review.examples import ExampleFiles
from rasa_topid.discovery.review.scaffold import Scaffold
from rasa_topid.discovery.review.sitting import Sitting
from rasa_topid.discovery.review.unmet import Request
from rasa_topid.discovery.review.views import Todo, current, render
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example

edits = Blueprint("edits", __name__)
runs = Blueprint("runs", __name__)

Answer = dict[str, Any]
_RELOAD: Answer = {"reload": True}


def _form(rule: str) -> Callable[[Callable[[Sitting], Answer]], None]:
    """One form at a time reads and changes the files."""

    def register(handle: Callable[[Sitting], Answer]) -> None:
        @edits.post(rule)
        @wraps(handle)
        def view() -> Answer:
            with current().lock:
                return handle(current())

    return register


def _previewed(rule: str) -> Callable[[Callable[[Sitting, Changes], str]], None]:
    """A form that drafts changes and gives their title. Its answer is the diff, and nothing is written."""

    def register(draft: Callable[[Sitting, Changes], str]) -> None:
        @wraps(draft)
        def preview(sitting: Sitting) -> Answer:
            changes = Changes(sitting.project.folder)
            edit = sitting.preview(draft(sitting, changes), changes)
            return {"dialog": render("preview.html", edit=edit, then=request.form.get("then", ""))}

        _form(rule)(preview)

    return register


@_form("/rename")
def rename(sitting: Sitting) -> Answer:
    with sitting.deciding_about(name := request.form["name"]) as decisions:
        decisions.rename(name, request.form["title"])
    return {"renamed": {"title": (title := decisions.title(name)), "intent": Todo(sitting).intent_for(title)}}


@_form("/dismiss")
def dismiss(sitting: Sitting) -> Answer:
    with sitting.deciding_about(name := request.form["name"]) as decisions:
        decisions.groups[name].dismissed = "restore" not in request.form
    return {"go": "./"} if "leave" in request.form else _RELOAD


@_form("/merge")
def merge(sitting: Sitting) -> Answer:
    name, target = request.form["name"], request.form["target"]
    with sitting.deciding_about(name, target) as decisions:
        decisions.merge(name, target)
    return {"go": f"request?{urlencode({'name': target})}"}


@_form("/split")
def split(sitting: Sitting) -> Answer:
    with sitting.deciding_about(name := request.form["name"]) as decisions:
        decisions.split(name)
    return _RELOAD


@_form("/tick")
def tick(sitting: Sitting) -> Answer:
    with sitting.deciding_about() as decisions:
        decisions.unticked -= set(request.form.getlist("listed"))
        decisions.unticked |= set(request.form.getlist("listed")) - set(request.form.getlist("ticked"))
    return {"tally": render("tally.html", found=_request(sitting))}


@_form("/reject")
def reject(sitting: Sitting) -> Answer:
    with sitting.deciding_about() as decisions:
        _mark(decisions.rejected)
    return _RELOAD


@_form("/confirm")
def confirm(sitting: Sitting) -> Answer:
    with sitting.deciding_about() as decisions:
        _mark(decisions.confirmed)
    return _RELOAD


@_previewed("/new-intent")
def new_intent(sitting: Sitting, changes: Changes) -> str:
    scaffold, intent = sitting.scaffold(changes), request.form["intent"].strip()
    scaffold.new_intent(intent, _examples_of_request(sitting, scaffold), request.form["reply"])
    return f"Add the intent {intent}"


@_previewed("/extend-intent")
def extend_intent(sitting: Sitting, changes: Changes) -> str:
    scaffold = sitting.scaffold(changes)
    return _add(scaffold, _examples_of_request(sitting, scaffold))


@_previewed("/teach")
def teach(sitting: Sitting, changes: Changes) -> str:
    """Each `example` is a text with its intent. The field `intent` gives them all another."""
    scaffold, chosen = sitting.scaffold(changes), map(_pair, request.form.getlist("example"))
    examples = [Example(text, request.form.get("intent", intent)) for intent, text in chosen]
    return _add(scaffold, scaffold.marked(examples, sitting.analysis.bot))


@_previewed("/fix")
def fix(sitting: Sitting, changes: Changes) -> str:
    files, (intent, text) = ExampleFiles(sitting.project, changes), _pair(request.form["example"])
    if target := request.form.get("move"):
        files.move(text, intent, target)
        return f"Move an example from {intent} to {target}"
    if target := request.form.get("add"):
        files.add_written(request.form["written"], target)
        return f"Add an example to {target}"
    if "delete" in request.form:
        files.delete(text, intent)
        return f"Delete an example of {intent}"
    files.reword(text, intent, request.form["written"])
    return f"Reword an example of {intent}"


@_previewed("/labels")
def labels(sitting: Sitting, changes: Changes) -> str:
    wanted = dict(zip(request.form.getlist("intent"), request.form.getlist("label"), strict=False))
    settings.set_labels(changes.yaml(sitting.project.config), wanted)
    return "Change the buttons' labels"


@_previewed("/ask-rate")
def ask_rate(sitting: Sitting, changes: Changes) -> str:
    rate = request.form.get("rate", type=float)
    settings.set_ask_rate(changes.yaml(sitting.project.config), rate)
    return "Ask as often as by default" if rate is None else f"Ask about at most {rate:.0%} of clear messages"


@_form("/apply")
def apply(sitting: Sitting) -> Answer:
    sitting.apply(request.form["edit"])
    return {"go": "./"} if request.form.get("then") == "list" else _RELOAD


@_form("/undo")
def undo(sitting: Sitting) -> Answer:
    sitting.undo(request.form["edit"])
    return _RELOAD


@_form("/train")
def train(sitting: Sitting) -> Answer:
    sitting.train()
    return {"go": "train"}


@runs.post("/stop")
def stop() -> Answer:
    current().stop_training()
    return _RELOAD


@runs.post("/say")
def say() -> Answer:
    text = request.form.get("text", "")
    title, text = _pair(request.form["button"]) if "button" in request.form else ("", text)
    current().say(text, title)
    return {"turns": render("turns.html")}


@runs.post("/try")
def try_alone() -> Answer:
    """A logged message, as the first of a conversation."""
    current().chat = Chat()
    return say()


@runs.post("/new-chat")
def new_chat() -> Answer:
    current().chat = Chat()
    return {"turns": render("turns.html")}


def _request(sitting: Sitting) -> Request:
    if not (found := sitting.analysis.unmet.requests(sitting.decisions()).get(request.form["name"])):
        raise TopidError(f"There is no request '{request.form['name']}' any more. Reload the page.")
    return found


def _examples_of_request(sitting: Sitting, scaffold: Scaffold) -> list[Example]:
    """Its ticked messages, marked with the entities that are ticked."""
    texts, wanted = _request(sitting).example_texts(), request.form.getlist("entity")
    return [
        replace(example, entities=tuple(entity for entity in example.entities if entity.name in wanted))
        for example in scaffold.examples_from(texts, request.form["intent"], sitting.analysis.bot)
    ]


def _add(scaffold: Scaffold, examples: list[Example]) -> str:
    if not examples:
        raise TopidError("Tick at least one message.")
    added = scaffold.add_examples(examples)
    intents = sorted({example.intent for example in added})
    place = intents[0] if len(intents) == 1 else f"{len(intents)} intents"
    return f"Add {len(added)} example{'s' * (len(added) > 1)} to {place}"


def _mark(marked: set[str]) -> None:
    """Put the example that the pressed button names into the set, or take it out again."""
    is_restored = "restore" in request.form
    intent, text = _pair(request.form["restore" if is_restored else "mark"])
    (marked.discard if is_restored else marked.add)(fingerprint(text, intent))


def _pair(value: str) -> tuple[str, str]:
    try:
        first, second = json.loads(value)
    except (ValueError, TypeError):
        abort(400)
    return str(first), str(second)
