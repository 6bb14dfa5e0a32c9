"""All that a bot needs to serve one more request: examples, domain entry, response, rule and test."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from rasa_topid.discovery.export import one_line
from rasa_topid.discovery.review.changes import Changes
from rasa_topid.discovery.review.examples import ExampleFiles, with_markup, without_markup
from rasa_topid.discovery.wordings import plain
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Entity, Example, base_intent
from rasa_topid.options import suggestion
from rasa_topid.running.files import yaml_files
from rasa_topid.running.project import Project
from rasa_topid.wiring.yaml_file import YamlFile

if TYPE_CHECKING:
    from rasa_topid.archive import TrainedBot

RASAS_INTENTS = ("restart", "back", "session_start", "nlu_fallback", "out_of_scope")
PLACEHOLDER_REPLY = "Sorry, I can't help with that."
"""Stands in for a reply that the builder has not written, so it must be fit for customers."""

_NAME = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z][\w-]*(/[\w-]+)?", re.IGNORECASE | re.ASCII)
_NO_PLAIN_WORD = re.compile(r"[\d@]")
_SLOT = re.compile(r"\{([^\n{}]+)\}")


class Scaffold:
    """Drafts into `changes`, each part in the file where the bot keeps most of its kind."""

    def __init__(self, project: Project, changes: Changes, trained: Collection[str] = ()) -> None:
        """`trained` are the intents of the bot's model. They count where it has data from other projects."""
        self._project, self._changes = project, changes
        config = changes.yaml(project.config).data
        self._imported = set(trained if config.get("imports") or config.get("importers") else ())
        self._examples = ExampleFiles(project, changes)
        self._domain = [changes.yaml(path) for path in yaml_files(project.domain)]

    def intents(self) -> list[str]:
        """Those that can take examples, by their full names."""
        taught = {place.intent for place in self._examples.all()} | self._imported
        return sorted(taught | (self._declared("intents") - set(map(base_intent, taught))))

    def examples_from(self, texts: Iterable[str], intent: str, bot: "TrainedBot | None") -> list[Example]:
        examples = [Example(text, intent) for text in texts]
        return self.marked(examples, bot) if bot else examples

    def marked(self, examples: Iterable[Example], bot: "TrainedBot") -> list[Example]:
        """With each value marked that the bot knows as one of its domain's entities.

        A regex that matches plain words only guesses, and marks nothing: one for payees takes "to Japan".
        """
        finder, entities = bot.intent_model.values, self._declared("entities")
        listed = [*finder.known.synonyms, *chain(*finder.known.lookups.values())]
        listed += [known.text[e.start : e.end] for known in bot.examples for e in known.entities]
        values = set(map(plain, listed))

        def found_in(text: str) -> Iterator[Entity]:
            for entity in finder.find(text):
                value = text[entity.start : entity.end]
                if entity.name in entities and (_NO_PLAIN_WORD.search(value) or plain(value) in values):
                    yield entity

        return [replace(example, entities=tuple(found_in(example.text))) for example in examples]

    def new_intent(self, name: str, examples: Sequence[Example], reply: str | None = None) -> None:
        """`faq/hours` adds to the retrieval intent `faq`. The test uses the first example."""
        self._check_name(name)
        response, reply = f"utter_{name}", self._checked_reply(PLACEHOLDER_REPLY if reply is None else reply)
        if response in self._declared("responses"):
            raise TopidError(f"The bot has a response {response} already. Give the intent another name.")
        first = self._add(replace(example, intent=name) for example in examples)[0]
        self._domain_file("responses").put_under("responses", response, [{"text": reply}])
        steps = [{"intent": name}, {"action": f"utter_{base_intent(name)}"}]
        if name == base_intent(name):
            if name not in self._declared("intents"):
                self._domain_file("intents").insert("intents", [name])
            key, kind = ("rules", "rule") if self._follows_rules() else ("stories", "story")
            self._examples.file_for(key, f"{key}.yml").insert(key, [{kind: f"Answer {name}", "steps": steps}])
        said = {"user": without_markup(with_markup(first)), "intent": name}
        test = {"conversation": f"The bot serves {name}", "steps": [said, steps[1]]}
        tests = self._changes.yaml(self._project.folder / "tests/conversations.yml")
        tests.end_last_line()
        tests.insert("conversations", [test])

    def add_examples(self, examples: Sequence[Example]) -> list[Example]:
        """Add to the bot's intents, or to `out_of_scope`, which every bot has. Returns the new ones."""
        known = [*self.intents(), "out_of_scope"]
        for intent in sorted({example.intent for example in examples}.difference(known)):
            raise TopidError(f"The bot has no intent '{intent}'. {suggestion(intent, known)}")
        return self._add(examples)

    def _add(self, examples: Iterable[Example]) -> list[Example]:
        if not (added := self._examples.add(examples)):
            raise TopidError(
                "No message is left that is not an example already. Choose at least one new one."
            )
        return added

    def _check_name(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise TopidError(
                f"'{name}' cannot name an intent. Use letters, digits and underscores, as in cancel_order."
            )
        known = self.intents()
        if name in RASAS_INTENTS:
            raise TopidError(f"Rasa keeps the name '{name}' for itself. Choose another.")
        if name in (*known, *map(base_intent, known)):
            raise TopidError(f"The bot has an intent '{name}' already. Add to it, or choose another name.")
        base = base_intent(name)
        if base != name and not any(other.startswith(f"{base}/") for other in known):
            raise TopidError(f"The bot has no retrieval intent '{base}'. Leave the slash out of the name.")

    def _checked_reply(self, reply: str) -> str:
        if not (reply := "\n".join(map(one_line, reply.strip().splitlines())).strip()):
            raise TopidError("The reply is empty. Write what the bot should say.")
        slots = self._declared("slots")
        for slot in sorted(set(_SLOT.findall(reply)) - slots):
            raise TopidError(
                f"The reply uses {{{slot}}}, and the bot has no such slot. {suggestion(slot, list(slots))}"
            )
        return reply

    def _declared(self, key: str) -> set[str]:
        """The names under a key of the domain. In a list, an entry with settings maps from its name."""
        entries = [entry for file in self._domain for entry in file.data.get(key) or ()]
        return {str(name) for entry in entries for name in (entry if isinstance(entry, dict) else [entry])}

    def _domain_file(self, key: str) -> YamlFile:
        if not self._domain:
            raise TopidError(f"There is no YAML file in {self._project.domain}. Name it with --domain.")
        return max(self._domain, key=lambda f: (self._changes.may_write(f.path), len(f.data.get(key) or ())))

    def _follows_rules(self) -> bool:
        """With no policies named, Rasa brings its own, and RulePolicy is one."""
        policies = self._changes.yaml(self._project.config).items("policies")
        return not policies or "RulePolicy" in str(policies)
