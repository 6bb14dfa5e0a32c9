"""What the extractor learns from: a bot's examples, and copies of them with other values.

With only the examples, it would learn their few values by heart and miss every new one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

from rasa_topid.intents.examples import Entity, Example

_COPIES = 3
_MADE_UP_SHARE = 0.3
_OPEN_CLASS = 3
"""An entity with fewer values than this, such as a kind of account, is taken to have no others."""
_CATEGORIES = 4
"""So many roles that never share a value are kinds of value, and not places in the sentence."""
_BARE_VALUES = 3
"""Of each entity. A form's question is often answered with the value alone."""
# These keep the training of a large bot to seconds.
_MOST_MARKED, _MOST_PLAIN, _MOST_COPIES = 4000, 1500, 1200


def lessons(examples: Sequence[Example], lookups: Mapping[str, Sequence[str]]) -> list[Example]:
    """The same examples give the same lessons."""
    random = Random(0)
    shuffled = random.sample(list(examples), len(examples))
    marked = _new_values_first([example for example in shuffled if example.entities])[:_MOST_MARKED]
    plain = [example for example in shuffled if not example.entities][:_MOST_PLAIN]
    values = _Values(marked, lookups, random)
    copies = map(values.swapped, islice(cycle(marked), min(_COPIES * len(marked), _MOST_COPIES)))
    return [*marked, *plain, *copies, *values.bare({example.text.lower() for example in examples})]


def _new_values_first(examples: list[Example]) -> list[Example]:
    firsts = {
        (entity.name, example.text[entity.start : entity.end].lower()): example
        for example in reversed(examples)
        for entity in example.entities
    }
    teach_a_value = set(firsts.values())
    return sorted(examples, key=lambda example: example not in teach_a_value)


class _Values:
    def __init__(self, marked: list[Example], lookups: Mapping[str, Sequence[str]], random: Random) -> None:
        self._random = random
        by_role: dict[str, dict[str | None, set[str]]] = defaultdict(lambda: defaultdict(set))
        for example in marked:
            for entity in example.entities:
                by_role[entity.name][_role(entity)].add(example.text[entity.start : entity.end])
        self._all = {
            name: sorted(set(lookups.get(name, ())).union(*roles.values())) for name, roles in by_role.items()
        }
        self._of_category = {
            (name, role): sorted(values)
            for name, roles in by_role.items()
            if len(roles) >= _CATEGORIES
            and sum(map(len, roles.values())) == len(set().union(*roles.values()))
            for role, values in roles.items()
        }

    def swapped(self, example: Example) -> Example:
        text, done, entities = "", 0, []
        for entity in sorted(example.entities, key=lambda entity: entity.start):
            if entity.start >= done:
                text += example.text[done : entity.start]
                value = self._draw(entity)
                entities.append(replace(entity, start=len(text), end=len(text) + len(value)))
                text, done = text + value, entity.end
        return Example(text + example.text[done:], example.intent, tuple(entities))

    def bare(self, taught: set[str]) -> Iterator[Example]:
        """With no role or group, as nothing in the text gives one."""
        for name, values in self._all.items():
            for value in self._random.sample(values, min(len(values), _BARE_VALUES)):
                if value.lower() not in taught:
                    yield Example(value, "", (Entity(name, 0, len(value)),))

    def _draw(self, entity: Entity) -> str:
        values = self._all[entity.name]
        value = self._random.choice(self._of_category.get((entity.name, _role(entity)), values))
        if len(values) >= _OPEN_CLASS and self._random.random() < _MADE_UP_SHARE:
            return re.sub(r"[A-Za-z]{3,}|\d", self._made_up, value)
        return value

    def _made_up(self, part: re.Match[str]) -> str:
        """Another digit, or a word that the encoder does not know, as a new name would be."""
        choose = self._random.choice
        if part[0].isdigit():
            return choose("123456789")
        word = "".join(choose("bdfgklmnprstvz") + choose("aeiou") for _ in range(choose((2, 3))))
        return word.upper() if part[0].isupper() else word.title() if part[0].istitle() else word


def _role(entity: Entity) -> str | None:
    return getattr(entity, "role", None)
