import subprocess
import sys
from pathlib import Path

import pytest
from tiktoken.model import MODEL_PREFIX_TO_ENCODING, MODEL_TO_ENCODING

import explorer
from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.library import DEFAULTS, catalogue
from explorer.library.choices import choices, search
from explorer.library.loading import canonical, load_answered, locate, title
from explorer.library.repository import Repository
from tests.hosts import BERT_FILES, rank_file

pytestmark = pytest.mark.usefixtures("offline")


def test_openais_model_names_mean_what_they_do_in_tiktoken():
    names = MODEL_TO_ENCODING | {f"{prefix}-0613": name for prefix, name in MODEL_PREFIX_TO_ENCODING.items()}
    found = {name: entry.name for name in names if (entry := catalogue.find(name))}
    assert found == {name: names[name] for name in found}
    assert all(name in found for name in names if name.startswith(("gpt", "o", "ft:", "text-embedding")))


def test_every_name_means_its_own_entry():
    for entry in catalogue.entries():
        for name in (entry.name, entry.title, *(alias.replace("*", "x") for alias in entry.aliases)):
            assert catalogue.find(name) is entry, name
        assert entry.provider != "hub" or Repository.parse(entry.source)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("gpt-4o", "o200k_base"),
        ("GPT 4o", "o200k_base"),
        ("gpt-4o-mini-2024-07-18", "o200k_base"),
        ("gpt4", "cl100k_base"),
        ("cl100", "cl100k_base"),
        ("gpt-2", "gpt2"),
        ("openai-community/gpt2", "gpt2"),
        ("llama 3", "llama-3"),
        ("mistral tekken", "mistral-nemo"),
        ("claude-sonnet-4-5", "claude"),
        ("gpt-5-fans/model", "gpt-5-fans/model"),
    ],
)
def test_a_search_puts_the_meant_one_first(query, first):
    assert search(choices()[0], query)[0].spec == first


@pytest.mark.parametrize("spec", DEFAULTS)
def test_the_built_ins_need_no_network_and_say_that_they_are_ours(spec):
    tokenizer = explorer.load(spec)
    assert tokenizer.name == title(spec) and "(ours)" in tokenizer.label
    assert "No model uses it" in tokenizer.notes[0]
    assert len(tokenizer.encode("the lowest")) < 5


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("claude", "not public"),
        ("gemini-1.0-pro", "not public.*google-genai"),
        ("llama", "Did you mean llama-4 or"),
        ("o200k_bse", "Did you mean o200k_base"),
        ("zzzz", "no vocabulary or file named 'zzzz'"),
        ("", "not a name"),
        ("own:gone", "no vocabulary named 'gone'"),
        ("models/tokenizer.json", "(?i)no such file"),
        ("models/source.SPM", "(?i)no such file"),
        ("models/mine.vocab", "(?i)no such file"),
        ("gpt-4-tuned.json", "(?i)no such file"),
        ("./models/mine", "(?i)no such file"),
        (Path("gpt2"), "(?i)no such file"),
        ("a\0b/c", "not a name"),
        ("x" * 5000, "no vocabulary or file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_cannot_be_opened_is_said_without_asking_the_hub(spec, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.load(spec)


def test_a_folder_hides_a_name_only_if_it_holds_a_vocabulary(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("bert").mkdir()
    assert locate("bert") is catalogue.find("bert")
    for name, data in BERT_FILES.items():
        Path("bert", name).write_bytes(data)
    assert canonical("bert") == str(tmp_path / "bert")
    assert explorer.load("bert").vocabulary.size == 8


def test_an_unknown_rank_file_needs_a_pattern_and_an_answer_follows_the_file(tmp_path):
    path = tmp_path / "mine.tiktoken"
    path.write_bytes(rank_file(b"12"))
    assert explorer.load(path, pattern="gpt2").encode("12").ids.tolist() == [256]
    with pytest.raises(PatternNeeded):
        explorer.load(path)
    assert load_answered(str(path), "qwen2")[1]
    moved = path.rename(tmp_path / "tokenizer.model")
    for spec in (moved, tmp_path):
        tokenizer = explorer.load(spec)
        assert tokenizer.encode("12").ids.tolist() == [49, 50] and "qwen2" in tokenizer.notes[-1]
    with pytest.raises(ExplorerError):
        load_answered(str(moved), "(unclosed")
    assert explorer.load(moved).encode("12").ids.tolist() == [49, 50]


def test_a_pattern_for_any_other_vocabulary_gives_a_labelled_variant():
    variant = explorer.load("builtin-english", pattern="digits")
    assert variant.label != variant.name and len(variant.encode("2000")) == 4


def test_naming_a_vocabulary_loads_nothing_heavy():
    code = (
        "import sys, explorer.cli.window, explorer.library.loading as l; l.title('gpt-4o'); "
        "print(*{'numpy', 'huggingface_hub', 'PySide6', 'rich'} & set(sys.modules))"
    )
    root = Path(explorer.__file__).parent.parent
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b""
