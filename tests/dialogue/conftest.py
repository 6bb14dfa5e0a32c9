import pytest

from tests.dialogue.chat import Chat
from tests.dialogue.shop import Shop


@pytest.fixture
def chat(example_agent):
    return Chat(example_agent)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture(scope="session")
def shop_agent(tmp_path_factory, example_actions):
    return Shop(tmp_path_factory.mktemp("shop")).start(example_actions)
