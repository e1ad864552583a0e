import errno
import json
import os
import sys

import pytest

from explorer.base import storage
from explorer.base.errors import ExplorerError
from explorer.base.storage import StoredFileUnusable, atomic_writer, read_json, write_atomically, write_json


def test_home_moves_everything(monkeypatch, tmp_path):
    monkeypatch.setenv("TOKENIZER_EXPLORER_HOME", str(tmp_path))
    assert storage.data_folder() == tmp_path
    assert storage.download_folder().parent == tmp_path


@pytest.mark.parametrize(
    ("number", "cause"),
    [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only"), (errno.EACCES, "permission denied")],
)
def test_a_failed_write_names_its_cause_and_keeps_the_earlier_file(monkeypatch, tmp_path, number, cause):
    def refuse(descriptor):
        raise OSError(number, os.strerror(number))

    path = tmp_path / "folder" / "a.json"
    write_atomically(path, b"earlier")
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(ExplorerError, match=f"a.json: .*{cause}"):
        write_atomically(path, b"later")
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [("a.json", b"earlier")]


def test_an_interrupted_write_leaves_nothing(tmp_path):
    folder = tmp_path / "folder"
    with pytest.raises(KeyboardInterrupt), atomic_writer(folder / "a") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert not list(folder.iterdir())


def test_nothing_is_overwritten_unasked(tmp_path):
    write_atomically(tmp_path / "a", b"earlier", overwrite=False)
    with pytest.raises(ExplorerError, match="already exists"):
        write_atomically(tmp_path / "a", b"later", overwrite=False)
    assert (tmp_path / "a").read_bytes() == b"earlier"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets only some users make links")
def test_a_write_goes_through_a_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and real.stat().st_mode & 0o777 == 0o600


def test_json_comes_back_with_its_version(tmp_path):
    assert read_json(tmp_path / "a", version=1) is None
    write_json(tmp_path / "a", {"text": "\ud83e é"}, version=1)
    assert read_json(tmp_path / "a", version=2, fields={"text": str}) == {"version": 1, "text": "\ud83e é"}


@pytest.mark.parametrize(
    "damaged",
    [b"", b'{"version": 1, "te', b"[]", b"{}", b"\xff", b"[" * 100_000, b'{"version": 1, "text": 3}'],
    ids=lambda data: repr(data[:12]),
)
def test_damaged_files_are_set_aside_and_never_deleted(tmp_path, damaged):
    for number in (1, 2):
        (tmp_path / "a").write_bytes(damaged)
        with pytest.raises(StoredFileUnusable, match=f"a.damaged-{number}"):
            read_json(tmp_path / "a", version=1, fields={"text": str})
        assert (tmp_path / f"a.damaged-{number}").read_bytes() == damaged
    assert read_json(tmp_path / "a", version=1) is None


def test_a_later_releases_file_is_left_alone(tmp_path):
    (tmp_path / "a").write_text(json.dumps({"version": 2}))
    with pytest.raises(StoredFileUnusable, match="later"):
        read_json(tmp_path / "a", version=1, fields={"text": str})
    assert (tmp_path / "a").exists()
