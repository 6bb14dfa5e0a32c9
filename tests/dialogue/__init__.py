import pytest

pytest.register_assert_rewrite("tests.dialogue.chat")
