"""Writing several files as one step."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from rasa_topid.storage import replacing


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write all the files or none: each is drafted in full before any takes its place."""
    with ExitStack() as undo, ExitStack() as drafts:
        for path, content in files.items():
            target = path.resolve()  # a link stays a link
            for folder in reversed(target.parents):
                if not folder.exists():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            draft = drafts.enter_context(replacing(target))
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
        undo.pop_all()
