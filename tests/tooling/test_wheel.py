"""The wheel, installed as users install it, far from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from rasa_topid.running.example import example_files
from rasa_topid.weights import SHIPPED
from tests.servers import HOST, free_port, listens, require, serving
from tests.tooling.terminal import (
    CHECKING,
    NAMED,
    PROMPT,
    SAVINGS,
    UNKNOWN,
    VAGUE,
    exit_status,
    say,
    terminal,
)

ROOT = Path(__file__).parents[2]
LOCKED = ("--constraints", ROOT / "requirements.lock")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
UP, ENTER = "\x1b[A", "\r"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def uv(*arguments):
    program = shutil.which("uv", path=ROOT / ".tools/bin") or require("uv", package="uv")
    run(program, *arguments, cwd=ROOT)


def new_environment(folder, *requirements):
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, *LOCKED, *requirements)
    return folder / "bin"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    yield folder
    shutil.rmtree(folder)  # two gigabytes


@pytest.fixture(scope="module")
def wheel(folder):
    # By way of the source archive, which must therefore be whole.
    uv("build", "--out-dir", folder / "dist")
    return next((folder / "dist").glob("*.whl"))


@pytest.fixture(scope="module")
def programs(folder, wheel):
    return new_environment(folder / "full", wheel)


@pytest.fixture(scope="module")
def bot(folder, programs):
    run(programs / "rasa-topid", "init", "my bot", cwd=folder)
    return folder / "my bot"


@pytest.fixture(scope="module")
def tested(bot, programs):
    return run(programs / "rasa-topid", "test", "--junit", "results/junit.xml", cwd=bot)


@pytest.fixture(scope="module")
def bare_actions(folder, wheel, bot):
    """The URL of an action server that has only rasa-sdk and our wheel."""
    python = new_environment(folder / "bare", "rasa-sdk") / "python"
    uv("pip", "install", "--python", python, "--no-deps", wheel)
    assert not list((folder / "bare").glob("lib/*/site-packages/numpy"))
    port = free_port()
    command = [python, "-m", "rasa_sdk", "--actions", "actions", "--port", str(port)]
    with serving(command, lambda: listens(port), cwd=bot, env=ENVIRONMENT | {"SANIC_HOST": HOST}):
        yield f"http://{HOST}:{port}/webhook"


def test_init_writes_the_bot_at_the_root_of_the_repository(bot):
    assert len(example_files()) > 10
    for name, source in example_files().items():
        assert (bot / name).read_bytes() == source.read_bytes()


def test_the_wheel_holds_the_weights_and_their_notice_within_its_budget(wheel):
    names = ZipFile(wheel).namelist()
    assert {f"rasa_topid/shipped/{file.name}" for file in SHIPPED.iterdir()} <= set(names)
    assert any(name.endswith("/NOTICE") for name in names)
    assert wheel.stat().st_size < 45_000_000


def test_pytorch_is_not_installed(programs):
    assert not list(programs.parent.glob("lib/*/site-packages/torch"))


def test_the_example_bot_trains_quietly_and_passes_its_conversations(bot, tested):
    assert tested.stderr.splitlines() == ["Loading Rasa...", "Training the bot..."]
    suite = ElementTree.parse(bot / "results/junit.xml").find("testsuite")
    assert suite.get("failures") == "0"
    assert tested.stdout.endswith(f"\n{len(suite)} passed, 0 failed\n")


def test_plain_rasa_shell_serves_the_archive_offline_with_bare_actions(
    bot, tested, programs, bare_actions, tmp_path
):
    shutil.copytree(bot / "models", tmp_path / "models")
    (tmp_path / "endpoints.yml").write_text(f"action_endpoint:\n  url: {bare_actions}\n")
    offline = ENVIRONMENT | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    command = (programs / "rasa", "shell", "--interface", HOST, "--port", free_port())
    with terminal(*command, cwd=tmp_path, env=offline) as shell:
        # Rasa's own shell shows a menu, whose last entry opens the prompt.
        say(shell, VAGUE, "Type out your own message")
        shell.send(UP + ENTER)
        shell.expect_exact(PROMPT)
        say(shell, "the savings one", SAVINGS, PROMPT)
        say(shell, VAGUE, "Type out your own message")
        shell.send(ENTER)
        shell.expect_exact([SAVINGS, CHECKING])
        shell.expect_exact(PROMPT)
        say(shell, UNKNOWN, NAMED, PROMPT)
        say(shell, "/stop")
        assert exit_status(shell) == 0
    assert not list(tmp_path.glob("empty/**/*"))
