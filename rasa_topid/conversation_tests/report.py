"""Results for people and for CI."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import ndiff
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rasa_topid.conversation_tests.script import REPEATABLE, Conversation

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Result:
    conversation: Conversation
    seconds: float
    failure: str | None = None
    """The conversation so far, and what went wrong."""


def difference(expected: Mapping[str, Any], seen: Mapping[str, Any]) -> str:
    lines = ndiff(list(_as_steps(expected)), list(_as_steps(seen)))
    return "\n".join(["(- expected, + what happened)", *(line for line in lines if not line.startswith("?"))])


def _as_steps(checks: Mapping[str, Any]) -> Iterator[str]:
    for check, value in checks.items():
        if check == "slot_was_set":
            yield from (f"{check}: {name}: {_json(item)}" for name, item in value.items())
        elif check in (*REPEATABLE, "intent"):
            yield from (f"{check}: {item}" for item in value)
        else:
            yield f"{check}: {_json(value)}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def junit(results: Sequence[Result]) -> bytes:
    failures = sum(result.failure is not None for result in results)
    suites = Element("testsuites")
    counts = {"tests": str(len(results)), "failures": str(failures), "errors": "0"}
    suite = SubElement(suites, "testsuite", counts, name="conversations")
    for result in results:
        name, file = result.conversation.name, result.conversation.file
        case = SubElement(suite, "testcase", name=name, classname=file.stem, time=f"{result.seconds:.3f}")
        if result.failure is not None:
            SubElement(case, "failure", message="The conversation went another way.").text = result.failure
    indent(suites)
    document = '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(suites, encoding="unicode")
    return _NOT_XML.sub("\ufffd", document).encode()
