import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from explorer import formats
from explorer.formats import registry
from explorer.formats.folder import choose_files, main_file
from tests.formats import samples

ROOT = Path(__file__).resolve().parents[2]

NEW_LINE = '    Format("words", "Word list", "word_list", ("*.words",), suffix=".words"),\n'
NEW_MODULE = """
from explorer.core.models import WordPiece
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Vocabulary

def recognises(file, options):
    return file.head.startswith(b"WORDS ")

def read(file, options):
    words = file.data.split()[1:]
    model = WordPiece(Vocabulary.of(words, [Kind.NORMAL] * len(words)), 0)
    return Tokenizer(options.name or file.default_name, model, source=file.source("Word list"))

def render(tokenizer):
    return [b" ".join([b"WORDS", *tokenizer.vocabulary.tokens])]
"""
USE_IT = """
import sys, time
from pathlib import Path
import explorer
folder = Path(sys.argv[1])
explorer.__path__ = [str(folder / "changed"), *explorer.__path__]
from explorer.formats.folder import choose_files

(folder / "unnamed").write_bytes(b"WORDS ? low ##est")
tokenizer = explorer.load(folder / "unnamed")
assert tokenizer.encode("lowest").ids.tolist() == [1, 2]
path = folder / "model" / "mine.words"
path.parent.mkdir()
tokenizer.save(path)
assert explorer.load(path.parent).source.format == "Word list"
assert choose_files(["README.md", "config.json", "a.words"]) == ["a.words", "config.json"]

from PySide6 import QtCore, QtGui, QtWidgets
from explorer.gui import create_window
from explorer.gui.picker import VocabularyButton
app = QtWidgets.QApplication([])
window = create_window(["bytes"], None)
filters = []
QtWidgets.QFileDialog.getOpenFileName = lambda *_, filter: filters.append(filter) or ("", "")
window.findChild(VocabularyButton).open_file()
assert "*.words" in filters[0], filters

window.findChild(QtCore.QObject, "editor").insertPlainText("lowest")
def wait_for(count):
    label, deadline = window.findChild(QtWidgets.QLabel, "tokenCount"), time.monotonic() + 60
    while label.text().split()[:1] != [count]:
        assert time.monotonic() < deadline, label.text()
        app.processEvents()
        time.sleep(0.01)
window.show()
wait_for("6")
dropped = QtCore.QMimeData()
dropped.setUrls([QtCore.QUrl.fromLocalFile(str(path))])
Qt = QtCore.Qt
window.dropEvent(QtGui.QDropEvent(QtCore.QPointF(), Qt.CopyAction, dropped, Qt.LeftButton, Qt.NoModifier))
wait_for("2")
window.close()
"""


def run(program, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_one_module_and_one_line_add_a_format_everywhere(tmp_path):
    """The change is made to a copy of the package, which another process then uses."""
    copy = shutil.copytree(Path(formats.__file__).parent, tmp_path / "changed" / "formats")
    (copy / "word_list.py").write_text(NEW_MODULE)
    source = (copy / "registry.py").read_text("utf-8")
    (copy / "registry.py").write_text(source.replace("FORMATS = (\n", "FORMATS = (\n" + NEW_LINE), "utf-8")
    run(USE_IT, str(tmp_path))


def test_the_registry_is_imported_without_numpy():
    run("import sys, explorer.formats.registry; assert 'numpy' not in sys.modules")


@pytest.mark.parametrize("format", registry.FORMATS, ids=lambda format: format.name)
def test_every_name_of_a_format_is_offered_and_dropped(format):
    offered = registry.dialog_filter().split("(")[1].split(")")[0].split()
    for pattern in format.names + format.other_names:
        name = pattern.replace("[0-9]", "3").replace("*", "x")
        for each in (name, f"{name}.gz"):
            assert any(fnmatchcase(each, pattern) for pattern in offered), each
            assert registry.looks_like_vocabulary(Path(each.upper())), each
    assert hasattr(format.load(), "render") == (format.name in formats.EXPORTS)


def test_a_dropped_json_file_is_judged_by_its_start(tmp_path):
    samples.place(tmp_path, {"a.json": b'{"added_tokens": []}', "b.json": b"{}", "c.txt": b'"added_tokens"'})
    assert [path.name for path in tmp_path.iterdir() if registry.looks_like_vocabulary(path)] == ["a.json"]


def test_the_order_in_which_a_folder_s_files_are_preferred(tmp_path):
    best_first = (
        "tokenizer.json tekken.json tokenizer.model spiece.model sentencepiece.bpe.model vocab.json "
        "encoder.json vocab.txt tokenizer.model.v3 a.tiktoken a.model a.codes b-00001-of-00002.gguf a.gguf"
    )
    samples.place(tmp_path, dict.fromkeys([*best_first.split(), "merges.txt", "vocab.bpe"], b""))
    for name in best_first.split():
        assert main_file(tmp_path).name == name
        (tmp_path / name).unlink()


def test_weights_are_not_downloaded():
    assert choose_files(["a.gguf", "config.json"]) == []


@pytest.mark.parametrize("first", ["[ ]", '{ "', "{ }</w>"])
def test_codes_that_start_like_json_are_codes(tmp_path, first):
    path = samples.place(tmp_path, {"own": samples.lines([first, "l o"])})
    assert formats.read(path).source.format == "subword-nmt codes 0.1"
