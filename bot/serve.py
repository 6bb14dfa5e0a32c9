"""Run a bot on two Rasa servers that share their conversations, with its action server behind them.

python bot/serve.py [DIR]
"""

import argparse
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlparse

import redis

from rasa_topid.errors import TopidError
from rasa_topid.running.action_server import LOOPBACK, action_server
from rasa_topid.running.files import read_yaml
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import QUIET, prepare_command, progress
from rasa_topid.running.training import ensure_model

ENDPOINTS = Path(__file__).resolve().with_name("endpoints.yml")
_DEFAULTS = {
    **QUIET,
    "PYTHONWARNINGS": "ignore",
    "REDIS_HOST": LOOPBACK,
    "REDIS_PORT": "6379",
    "REDIS_PASSWORD": "",
}
_PATIENCE_SECONDS = 20


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    process: subprocess.Popen[bytes]
    action_port: int

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}"


@contextmanager
def deployment(
    project: Project,
    *,
    credentials: Path,
    endpoints: Path = ENDPOINTS,
    host: str = LOOPBACK,
    ports: Sequence[int] = (0, 0),
    model: Path | None = None,
    variables: Mapping[str, str] = os.environ,
) -> Iterator[list[Server]]:
    """Yield a ready server for each port; 0 takes a free one. With no `model`, the bot trains if need be."""
    with ExitStack() as stack:
        action_url = stack.enter_context(action_server(project.folder, project.actions))
        variables = {**_DEFAULTS, **variables, "ACTION_URL": action_url}
        for file in (credentials, endpoints):
            _check_variables(file, variables)
        _check_redis(variables)
        _name_unused(project.endpoints, endpoints)
        ports = _free(host, ports)
        command = [sys.executable, "-m", "rasa", "run", "--model", str(model or _trained(project))]
        command += ["--credentials", str(credentials.resolve()), "--endpoints", str(endpoints.resolve())]
        servers = []
        for port in ports:
            address = ["--interface", host, "--port", str(port)]
            # A session of its own: Ctrl-C reaches only us, and the actions outlive the servers' last turns.
            process = subprocess.Popen(
                [*command, *address], cwd=project.folder, env=variables, start_new_session=True
            )
            stack.callback(_stop, process)
            servers.append(Server(host, port, process, urlparse(action_url).port))
        for server in servers:
            _await_ready(server)
        yield servers


def _check_variables(file: Path, variables: Mapping[str, str]) -> None:
    names = dict.fromkeys(re.findall(r"\$\{(\w+)\}", str(read_yaml(file))))
    if missing := [name for name in names if name not in variables]:
        raise TopidError(f"{file} reads {' and '.join(missing)} from the environment. Set what is missing.")


def _name_unused(own: Path, used: Path) -> None:
    if own.exists() and (unused := sorted((read_yaml(own) or {}).keys() - read_yaml(used).keys())):
        progress(f"Warning: {own} is not read. To keep its {', '.join(unused)}, copy that into {used}.")


def _check_redis(variables: Mapping[str, str]) -> None:
    """Rasa would start without it, and then answer nobody."""
    host, port, password = (variables[f"REDIS_{part}"] for part in ("HOST", "PORT", "PASSWORD"))
    try:
        with redis.Redis(host, int(port), password=password, socket_timeout=5) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        raise TopidError(
            f"Redis at {host}:{port} is not usable ({str(error).rstrip('.')}). "
            "Start redis-server, or set REDIS_HOST, REDIS_PORT and REDIS_PASSWORD."
        ) from None


def _free(host: str, ports: Sequence[int]) -> list[int]:
    """The ports, with a free one for each 0. Rasa would find a busy one only after loading its model."""
    try:
        with ExitStack() as held:
            return [held.enter_context(socket.create_server((host, port))).getsockname()[1] for port in ports]
    except (OSError, OverflowError) as error:
        raise TopidError(f"Cannot listen: {error}. Choose another --host or other --ports.") from None


def _trained(project: Project) -> Path:
    prepare_command()
    return ensure_model(project)


def _await_ready(server: Server) -> None:
    """Rasa listens only once its model is loaded."""
    while server.process.poll() is None:
        if _listens(server.host, server.port):
            return
        time.sleep(0.2)
    raise TopidError(f"The server at {server.url} did not start. Mend the error above.")


def _listens(host: str, port: int) -> bool:
    with suppress(ConnectionError), socket.create_connection((host, port)):
        return True
    return False


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        process.wait(_PATIENCE_SECONDS)
    process.kill()
    process.wait()


def _watch(servers: list[Server]) -> None:
    for server in servers:
        print(f"Serving at {server.url} (process {server.process.pid})", flush=True)
    while servers:
        if not _listens(LOOPBACK, servers[0].action_port):
            raise TopidError("The action server has ended, so the servers were stopped too.")
        time.sleep(1)
        for server in [server for server in servers if server.process.poll() is not None]:
            servers.remove(server)
            progress(f"The server at {server.url} has ended; {len(servers)} left.")


def main() -> int | str:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bot", metavar="DIR", nargs="?", type=Path, default=Path(), help="default: .")
    parser.add_argument("--credentials", metavar="FILE", type=Path, help="default: DIR/credentials.yml")
    parser.add_argument("--endpoints", metavar="FILE", type=Path, default=ENDPOINTS, help="default: Redis")
    parser.add_argument("--model", metavar="ARCHIVE", type=Path, help="default: train DIR if need be")
    parser.add_argument("--host", default=LOOPBACK, help="default: %(default)s")
    parser.add_argument(
        "--ports", metavar="PORT", type=int, nargs="+", default=[5005, 5006], help="default: 5005 5006"
    )
    args = parser.parse_args()
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):  # Windows has no SIGHUP.
        signal.signal(stop, signal.default_int_handler)
    files = {"credentials": args.credentials or args.bot / "credentials.yml", "endpoints": args.endpoints}
    files["model"] = args.model and args.model.resolve()
    try:
        with deployment(Project.find(args.bot), host=args.host, ports=args.ports, **files) as servers:
            _watch(servers)
    except (TopidError, OSError) as error:
        return f"serve.py: {error}"
    except KeyboardInterrupt:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
