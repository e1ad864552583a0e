import errno
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import explorer
from explorer.base.errors import ExplorerError
from explorer.base.storage import data_folder
from explorer.core.notes import AddSpecialNote, CountNote
from explorer.library import own
from explorer.library.choices import choices, remove
from tests.hosts import rank_file

FIXTURES = Path(__file__).parent.parent / "fixtures"
pytestmark = pytest.mark.usefixtures("offline")


@pytest.fixture
def tokenizer(tmp_path):
    (tmp_path / "small.tiktoken").write_bytes(rank_file(b"lo", b"low"))
    return explorer.load(tmp_path / "small.tiktoken", pattern="gpt2")


def ids(spec):
    return explorer.load(spec).encode("low").ids.tolist()


@pytest.mark.parametrize("name", ["Tickets", "../a/b: <हिन्दी> & CON.json", "gpt2"])
def test_a_kept_vocabulary_is_listed_opened_and_removed(tokenizer, name):
    spec = own.keep(tokenizer, name)
    assert ids(spec) == [257] and explorer.load(spec).name == name
    first = choices()[0][0]
    assert (first.spec, first.title, first.detail, first.removable) == (spec, name, "258 tokens", True)
    remove(spec)
    assert not list((data_folder() / "vocabularies").iterdir())


def test_each_note_keeps_its_kind(tokenizer):
    notes = ("a fact", CountNote("on counts"), AddSpecialNote("on start tokens"))
    kept = explorer.load(own.keep(replace(tokenizer, notes=notes), "mine")).notes
    assert kept == notes and list(map(type, kept)) == list(map(type, notes))


def test_a_name_is_reused_only_when_asked_and_only_once_all_is_written(tokenizer, monkeypatch):
    own.keep(tokenizer, "mine")
    with pytest.raises(ExplorerError, match="already has"):
        own.keep(tokenizer.truncated(1), "mine")
    for survived in (0, 1):
        outcomes = iter([None] * survived)

        def fsync(descriptor, outcomes=outcomes):
            if next(outcomes, "full"):
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch, pytest.raises(ExplorerError, match="disk is full"):
            patch.setattr(os, "fsync", fsync)
            own.keep(tokenizer.truncated(1), "mine", overwrite=True)
        assert ids("mine") == [257]
    own.keep(tokenizer.truncated(1), "mine", overwrite=True)
    assert ids("mine") == [256, ord("w")]
    assert len(list((data_folder() / "vocabularies").iterdir())) == 2


def test_subword_nmt_codes_are_kept_as_codes(tmp_path):
    (tmp_path / "a.codes").write_text("#version: 0.2\nl o\nlo w</w>\n")
    kept = explorer.load(own.keep(explorer.load(tmp_path / "a.codes"), "codes"))
    assert [kept.token_text(id) for id in kept.encode("low").ids] == ["low</w>"]


def test_a_damaged_record_is_reported_and_costs_no_vocabulary_file(tokenizer):
    own.keep(tokenizer, "damaged")
    path = own.find("damaged").path
    next(path.parent.glob("*.record")).write_text("{")
    own.keep(tokenizer, "sound")
    found, problems = own.vocabularies()
    assert [each.name for each in found] == ["sound"] and "set aside" in problems[0] and path.exists()


def test_the_first_stored_format_still_opens(tmp_path):
    shutil.copytree(FIXTURES / "library-1", data_folder(), dirs_exist_ok=True)
    kept = explorer.load("own:Low words")
    assert kept.encode("low").ids.tolist() == [257] and kept.notes == ("Trained on four words.",)
    (tmp_path / "answered.tiktoken").write_bytes(rank_file(b"12"))
    assert explorer.load(tmp_path / "answered.tiktoken").encode("12").ids.tolist() == [49, 50]


def test_the_first_token_map_and_list_of_downloaded_files_still_open():
    shutil.copytree(FIXTURES / "map-and-listing-1", data_folder(), dirs_exist_ok=True)
    kept, downloaded = explorer.load("own:Lowest words"), explorer.load("someone/model")
    assert kept.encode("lowest").ids.tolist() == [259, 83]
    assert kept.token_map.rows()[-2:] == [[86, 256], [257, 86, 256]]
    assert downloaded.encode("lower").ids.tolist() == [5, 6]
    assert not any("earlier release" in note for note in downloaded.notes)
