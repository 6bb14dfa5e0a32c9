"""Whether the bot's action server loads the package that we are about to wire."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from rasa_topid.errors import TopidError
from rasa_topid.running.project import Project

_LAUNCHER = re.compile(r"dockerfile.*|makefile|procfile|.*\.(ya?ml|sh|bat|ps1|service|conf)", re.IGNORECASE)
# Also as the items of a list: ["start", "--actions", "shop"].
_NAMED_PACKAGE = re.compile(rb"""--actions["']?(?:[=,\s]|-\s)+["']?([A-Za-z_][\w.]*)""")
_COMMENT = re.compile(rb"(?m)^\s*#.*")
_DEFINES_ACTION = re.compile(rb"(?m)^class \w+\([\w.]*Action\w*\)")
_NOT_THE_BOTS = {"node_modules", "site-packages", "tests", "test"}


def check_action_package(project: Project) -> None:
    """Refuse if the bot starts its server on another package, or keeps all its actions in another."""
    files = list(_own_files(project.folder))
    launched = {
        name.decode(): file
        for file in files
        if _LAUNCHER.fullmatch(file.name)
        for name in _NAMED_PACKAGE.findall(_COMMENT.sub(b"", file.read_bytes()))
    }
    if project.actions in launched:
        return
    for package, file in launched.items():
        path = project.folder.joinpath(*package.split("."))
        if path.is_dir() or path.with_suffix(".py").is_file():
            raise _elsewhere(f"{file} starts the action server with '{package}'", project, package)
    modules = [
        file.relative_to(project.folder).with_suffix("").parts
        for file in files
        if file.suffix == ".py"
        and b"rasa_sdk" in (code := file.read_bytes())
        and _DEFINES_ACTION.search(code)
    ]
    if modules and not any(parts[0] == project.actions for parts in modules):
        package = ".".join(modules[0][:-1] or modules[0])
        raise _elsewhere(f"The bot's own actions are in '{package}'", project, package)


def _elsewhere(finding: str, project: Project, package: str) -> TopidError:
    return TopidError(
        f"{finding}, so ours would not be loaded from '{project.actions}'. "
        f"Name the package that the action server loads: --actions {package}"
    )


def _own_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _NOT_THE_BOTS and name[0] != ".")
        yield from (file for name in sorted(names) if (file := Path(parent, name)).is_file())
