import argparse
import asyncio

from rasa_topid.running.agent import add_agent_arguments, running_agent
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import prepare_command


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_arguments(parser)


def run(args: argparse.Namespace) -> int:
    project = Project.from_arguments(args)
    prepare_command()
    with running_agent(project, action_url=args.action_url) as agent:
        from rasa_topid.running.shell import shell

        asyncio.run(shell(agent))
    return 0
