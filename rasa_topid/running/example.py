"""The example bot, whose only source is the root of the repository."""

from pathlib import Path

from rasa_topid.errors import TopidError
from rasa_topid.running.files import write_together

# pyproject.toml copies the same parts into the wheel.
PARTS = (
    "config.yml",
    "domain.yml",
    "endpoints.yml",
    "credentials.yml",
    "data",
    "actions",
    "tests/conversations.yml",
    "tests/test_stories.yml",
)
_PACKAGE = Path(__file__).parents[1]


def example_files() -> dict[Path, Path]:
    """Each file's place in a new bot, and where it is copied from."""
    packaged = _PACKAGE / "example_bot"
    root = packaged if packaged.exists() else _PACKAGE.parent  # an editable install runs from the checkout
    paths = (path for part in PARTS for path in (root / part, *sorted((root / part).glob("*"))))
    return {path.relative_to(root): path for path in paths if path.is_file()}


def write_example(folder: Path) -> None:
    """Write the example bot into `folder`, whole or not at all, and over nothing."""
    files = {folder / name: source.read_bytes() for name, source in example_files().items()}
    for path in files:
        if path.exists():
            raise TopidError(
                f"{path} already exists. Choose an empty folder, or run `rasa-topid add` on an existing bot."
            )
    write_together(files)
