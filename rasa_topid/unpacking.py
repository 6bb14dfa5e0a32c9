"""Opening a trained model's `.tar.gz`."""

import gzip
import shutil
import tarfile
import zlib
from pathlib import Path

from rasa_topid.errors import TopidError

_BLOCK_BYTES = 1 << 20


def check_whole(archive: Path) -> None:
    """Refuse a damaged archive. tarfile stops before gzip's checksum, so it misses damage in the middle."""
    try:
        with gzip.open(archive) as stream:
            while stream.read(_BLOCK_BYTES):
                pass
        if tarfile.is_tarfile(archive):
            return
    except FileNotFoundError:
        raise TopidError(f"{archive} is missing. Train the bot again.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        pass
    raise TopidError(f"{archive} is damaged, or is no Rasa model. Delete it, and train the bot again.")


def unpack(archive: Path, folder: Path) -> None:
    """Copy out the plain files that lie inside `folder`. `extractall` is safe only from Python 3.10.12."""
    check_whole(archive)
    folder = folder.resolve()
    with tarfile.open(archive) as members:
        for member in members:
            target = (folder / member.name).resolve()
            if member.isfile() and folder in target.parents and (content := members.extractfile(member)):
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
