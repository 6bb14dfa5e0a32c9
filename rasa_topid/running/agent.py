"""A real Rasa agent in this process, with the bot's real actions behind it."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rasa_topid.errors import TopidError
from rasa_topid.running.action_server import action_server
from rasa_topid.running.files import read_yaml
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import inside
from rasa_topid.running.training import ensure_model
from rasa_topid.unpacking import check_whole

if TYPE_CHECKING:
    from rasa.core.agent import Agent


def add_agent_arguments(parser: argparse.ArgumentParser) -> None:
    Project.add_arguments(parser)
    parser.add_argument(
        "--action-url", metavar="URL", help="use an action server that is already running, at this webhook"
    )


@contextmanager
def running_agent(
    bot: Path | Project, *, action_url: str | None = None, model: Path | None = None
) -> Iterator["Agent"]:
    """Train unless given a `model`, start its actions unless they run at `action_url`, and yield its agent.

    Conversations stay in memory: of the bot's endpoints only `nlg` is used, so that a trial never reaches
    the stores and brokers of production.
    """
    project = bot if isinstance(bot, Project) else Project.find(bot)
    # The actions start first: a fault in them should not wait for a long training.
    with nullcontext(action_url) if action_url else action_server(project.folder, project.actions) as url:
        model = model or ensure_model(project)
        with inside(project.folder):
            agent = load_agent(model, url, generator=_response_generator(project.endpoints))
        if not agent.processor.model_metadata.core_target:
            raise TopidError("The bot has no stories or rules, so it cannot talk. Add some to its data.")
        yield agent


def load_agent(model: Path, action_url: str, **parts: Any) -> "Agent":
    """The agent in a trained archive. `parts`, such as `tracker_store`, go to `Agent.load`."""
    from rasa.core.agent import Agent
    from rasa.exceptions import ModelNotFound
    from rasa.utils.endpoints import EndpointConfig

    check_whole(model)
    try:
        return Agent.load(model, action_endpoint=EndpointConfig(action_url), **parts)
    except ModelNotFound as error:
        raise TopidError(f"{model} is no Rasa model. Train the bot again.") from error


def _response_generator(endpoints: Path) -> Any:
    from rasa.utils.endpoints import read_endpoint_config

    # Rasa's reader wants every ${VARIABLE} of the file set, so it is called only when it must be.
    has_generator = endpoints.exists() and "nlg" in (read_yaml(endpoints) or {})
    return read_endpoint_config(str(endpoints), "nlg") if has_generator else None
