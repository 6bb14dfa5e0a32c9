"""Real servers on loopback. Import a fixture into a test module or a conftest to use it."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

HOST = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def require(program, *, package, folders=None):
    """The program's path. Without it the test is skipped, but in CI it fails."""
    if found := shutil.which(program) or (folders and shutil.which(program, path=folders)):
        return found
    reason = f"{program} is not installed. On Debian: apt-get install {package}"
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@contextmanager
def serving(command, is_ready, **options):
    """Run `command` for the length of the block, which starts once `is_ready()`."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 60
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"{command[0]} did not start: {log.read().decode()}")
                time.sleep(0.05)
            yield
        finally:
            # After SIGTERM, PostgreSQL would wait for its clients to leave.
            process.send_signal(signal.SIGINT)
            process.wait()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def redis_server(*settings):
    """Yield the port of an empty Redis that keeps nothing on disk."""
    port = free_port()
    program = require("redis-server", package="redis-server")
    command = [program, "--bind", HOST, "--port", str(port), "--save", "", *settings]
    with serving(command, lambda: listens(port)):
        yield port


@pytest.fixture(scope="module")
def redis_port():
    with redis_server() as port:
        yield port


@pytest.fixture(scope="module")
def postgres_port():
    """The port of an empty PostgreSQL, whose user `rasa` needs no password for the database `postgres`."""
    installed = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    programs = Path(require("initdb", package="postgresql", folders=installed)).resolve().parent
    port = free_port()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [programs / "initdb", "-D", folder, "-U", "rasa", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, user=user, cwd=folder, check=True, capture_output=True)
        command = [programs / "postgres", "-D", folder, "-h", HOST, "-p", str(port), "-k", "", "-F"]
        ask = [programs / "pg_isready", "-q", "-h", HOST, "-p", str(port), "-U", "rasa", "-d", "postgres"]
        with serving(command, lambda: subprocess.run(ask).returncode == 0, user=user, cwd=folder):
            yield port
