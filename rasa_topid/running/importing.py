"""A bot's data as Rasa's own importer reads it. Call these `inside` the bot's folder."""

from typing import TYPE_CHECKING

from rasa_topid.errors import TopidError
from rasa_topid.running.files import read_yaml, yaml_files
from rasa_topid.running.project import Project
from rasa_topid.running.rasa_process import in_one_line

if TYPE_CHECKING:
    from rasa.shared.importers.importer import TrainingDataImporter


def data_paths(project: Project) -> list[str]:
    return [str(path) for path in project.data if path.exists()]


def load_importer(project: Project) -> "TrainingDataImporter":
    from rasa.shared.importers.importer import TrainingDataImporter

    return TrainingDataImporter.load_from_config(
        str(project.config), str(project.domain), data_paths(project)
    )


def check_domain(project: Project) -> None:
    """Refuse a domain that Rasa cannot load. Rasa itself may go on with an empty one."""
    from rasa.shared.core.domain import Domain

    try:
        Domain.load(project.domain)
    except Exception as error:  # Old forms and slots raise all kinds, such as AttributeError.
        if _has_old_format(project):
            raise TopidError(
                f"{project.domain} has Rasa 2's slots or forms, which Rasa 3.6 cannot load. "
                f"Convert it first: rasa data migrate --domain {project.domain.name}"
            ) from error
        cause = in_one_line(error).rstrip(".")
        raise TopidError(f"Rasa cannot load {project.domain}: {cause}. Mend that first.") from error


def _has_old_format(project: Project) -> bool:
    """Slots with no mappings, or forms that hold the mappings. Many such files state no version."""
    parts = [part for file in yaml_files(project.domain) if isinstance(part := read_yaml(file), dict)]
    parts = [part for part in parts if not str(part.get("version")).startswith("3")]
    slots, forms = (
        [entry for part in parts if isinstance(part.get(key), dict) for entry in part[key].values()]
        for key in ("slots", "forms")
    )
    return any(isinstance(slot, dict) and "mappings" not in slot for slot in slots) or any(
        isinstance(form, dict) and not isinstance(form.get("required_slots"), list) for form in forms
    )
