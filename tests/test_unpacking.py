import io
import random
import tarfile

import pytest

from rasa_topid.errors import TopidError
from rasa_topid.unpacking import unpack

WEIGHTS = random.Random(0).randbytes(200_000)


def pack(path, *names):
    with tarfile.open(path, "w:gz") as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(WEIGHTS)
            archive.addfile(member, io.BytesIO(WEIGHTS))
    return path


def test_files_are_unpacked_only_inside_the_folder(tmp_path):
    unpack(pack(tmp_path / "bot.tar.gz", "components/weights", "../stray"), tmp_path / "out")
    assert (tmp_path / "out/components/weights").read_bytes() == WEIGHTS
    assert not (tmp_path / "stray").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"not a model",
        lambda whole: whole[:100_000],
        lambda whole: whole[:100_000] + bytes(10) + whole[100_010:],
    ],
)
def test_damage_anywhere_is_called_damage(tmp_path, damage):
    archive = pack(tmp_path / "bot.tar.gz", "weights")
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(TopidError, match=r"bot\.tar\.gz is damaged"):
        unpack(archive, tmp_path / "out")
