"""The example bot, trained once for the whole test session. Every test can use these fixtures."""

import logging

import pytest
import structlog

from rasa_topid.running.action_server import action_server
from rasa_topid.running.agent import load_agent
from rasa_topid.running.example import write_example
from rasa_topid.running.training import ensure_model

# Unless told otherwise, as the `rasa` command does, Rasa prints every event of every turn.
structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))


@pytest.fixture(scope="session")
def example_bot(tmp_path_factory):
    """A copy of the bot's folder. To change it, copy it again: Rasa's cache in `.rasa` comes along."""
    folder = tmp_path_factory.mktemp("example-bot")
    write_example(folder)
    return folder


@pytest.fixture(scope="session")
def example_model(example_bot):
    return ensure_model(example_bot)


@pytest.fixture(scope="session")
def example_actions(example_bot):
    """The URL of the bot's live action server."""
    with action_server(example_bot) as url:
        yield url


@pytest.fixture(scope="session")
def example_agent(example_model, example_actions):
    """Shared by all tests, so give each conversation a sender id of its own."""
    return load_agent(example_model, example_actions)
