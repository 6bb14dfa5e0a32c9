"""Where a bot keeps its files."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_topid.errors import TopidError


@dataclass(frozen=True)
class Project:
    """A bot's folder and its parts, as absolute paths. Only `config` and `domain` are sure to exist."""

    folder: Path
    config: Path
    domain: Path
    """A file, or a folder of them."""
    data: tuple[Path, ...]
    endpoints: Path
    actions: str
    """The package or module that the action server imports."""
    models: Path
    """Not `models/` for files that were named: plain `rasa run` would serve what may be a trial."""

    @classmethod
    def find(
        cls,
        folder: Path,
        *,
        config: Path | None = None,
        domain: Path | None = None,
        data: Sequence[Path] | None = None,
        endpoints: Path | None = None,
        actions: str | None = None,
    ) -> "Project":
        """Look in Rasa's usual places for whatever is not given. Given paths start from `folder`."""
        if not folder.is_dir():
            raise TopidError(
                f"There is no folder {folder}. Give a bot's folder, or make one with `rasa-topid init`."
            )
        folder = folder.resolve()

        def locate(given: Path | None, usual: list[str]) -> Path:
            paths = [folder / name for name in ([given] if given else usual)]
            return next((path for path in paths if path.exists()), paths[0])

        project = cls(
            folder,
            locate(config, ["config.yml", "config.yaml"]),
            locate(domain, ["domain.yml", "domain.yaml", "domain"]),
            tuple(folder / path for path in data or [Path("data")]),
            locate(endpoints, ["endpoints.yml", "endpoints.yaml"]),
            actions or "actions",
            folder / (".rasa/topid" if config or domain or data else "models"),
        )
        for option, path in (("config", project.config), ("domain", project.domain)):
            if not path.exists():
                raise TopidError(
                    f"There is no {path}. Give a bot's folder, or name the file with --{option}."
                )
        return project

    @classmethod
    def from_arguments(cls, args: argparse.Namespace) -> "Project":
        options = {name: getattr(args, name) for name in ("config", "domain", "data", "endpoints", "actions")}
        return cls.find(args.bot, **options)

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "bot", metavar="DIR", nargs="?", type=Path, default=Path(), help="the bot's folder (default: .)"
        )
        Project.add_places(parser)

    @staticmethod
    def add_places(parser: argparse.ArgumentParser) -> None:
        group = parser.add_argument_group("if the bot's files are not in Rasa's usual places, from DIR")
        group.add_argument("--config", type=Path, metavar="FILE")
        group.add_argument("--domain", type=Path, metavar="PATH")
        group.add_argument("--data", type=Path, metavar="PATH", action="append", help="may be repeated")
        group.add_argument("--endpoints", type=Path, metavar="FILE")
        group.add_argument("--actions", metavar="PACKAGE")
