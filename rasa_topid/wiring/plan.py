"""Everything that a bot lacks, as the new content of its files. Nothing is written here."""

import re
from pathlib import Path

from rasa_topid.protocol import ACTION_NAMES, DEFAULT_RESPONSE, UNAVAILABLE
from rasa_topid.running.example import example_files
from rasa_topid.running.files import read_text, yaml_files
from rasa_topid.running.project import Project
from rasa_topid.wiring.config import wire_config
from rasa_topid.wiring.yaml_file import YamlFile

_ACTION_URL = "http://localhost:5055/webhook"
_APOLOGY = "Sorry, something went wrong on my side. Please try again in a moment."
_LOADER = Path("actions/topid.py")
_LOADS_OUR_ACTIONS = re.compile(
    rb"^(\xef\xbb\xbf)?[ \t]*(from|import) +rasa_topid(\.| +import +)actions\b",
    re.MULTILINE,
)


def plan(project: Project, *, semantic: bool = False, observe_only: bool = False) -> dict[Path, str]:
    """The files to change or create. It is empty for a bot that is fully wired."""
    config = YamlFile(project.config)
    wire_config(config, semantic=semantic, observe_only=observe_only)
    edited = (config, _wired_domain(project.domain), _wired_endpoints(project.endpoints))
    changed = {file.path: file.text for file in edited if file.text != current_text(file.path)}
    return changed | _action_files(project)


def current_text(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def _wired_domain(domain: Path) -> YamlFile:
    files = [YamlFile(path) for path in yaml_files(domain)]
    entries = [entry for file in files for entry in file.items("actions")]
    # An entry with settings is a mapping from the name.
    listed = [name for entry in entries for name in (entry if isinstance(entry, dict) else [entry])]
    missing = [name for name in ACTION_NAMES if name not in listed]
    can_apologise = any({UNAVAILABLE, DEFAULT_RESPONSE} & file.mapping("responses").keys() for file in files)
    target = YamlFile(domain / "topid.yml" if domain.is_dir() else domain)
    if not target.path.exists() and (missing or not can_apologise):
        target.put([], "version", "3.1")
    target.insert("actions", missing)
    if not can_apologise:
        target.put_under("responses", UNAVAILABLE, [{"text": _APOLOGY}])
    return target


def _wired_endpoints(path: Path) -> YamlFile:
    endpoints = YamlFile(path)
    if not endpoints.mapping("action_endpoint").get("url"):
        endpoints.put_under("action_endpoint", "url", _ACTION_URL)
    return endpoints


def _action_files(project: Project) -> dict[Path, str]:
    package = project.folder.joinpath(*project.actions.split("."))
    module = package.with_suffix(".py")
    # As Python does: a module wins over a folder, unless that is a regular package.
    is_module = module.exists() and not (package / "__init__.py").exists()
    sources = [module] if is_module else package.rglob("*.py")
    if any(_LOADS_OUR_ACTIONS.search(source.read_bytes()) for source in sources):
        return {}
    loader = read_text(example_files()[_LOADER])
    target = module if is_module else package / _LOADER.name
    if target.exists():
        return {target: _appended(read_text(target), loader.splitlines()[-1].replace("F403", "E402, F403"))}
    return {target: loader} | ({} if package.exists() else {package / "__init__.py": ""})


def _appended(source: str, line: str) -> str:
    newline = "\r\n" if "\r\n" in source else "\n"
    return source + newline * (1 if source.endswith("\n") else 2) + line + newline
