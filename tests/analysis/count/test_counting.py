import doctest
import pickle
import random

import numpy as np
import pytest

import explorer
from explorer.analysis.count import budget
from explorer.analysis.count.counting import CountOptions, count_files
from explorer.analysis.count.uses import token_uses
from explorer.corpus.source import Corpus
from tests import vocabularies
from tests.corpus.samples import write_jsonl, write_parquet

WORDS = [
    "the",
    " ",
    "  ",
    "\n",
    "É",
    "e\u0301",
    "नमस्ते",
    "日本",
    "😀",
    "1234",
    "'s",
    "<s>",
    "[CLS]",
    "<|endoftext|>",
    "\0",
]


def tokenizer_named(name):
    return explorer.load(name) if name in ("builtin-english", "whitespace") else vocabularies.ours(name)


@pytest.mark.parametrize("name", ["builtin-english", "whitespace", "bert", "t5", "roberta", "o200k"])
@pytest.mark.parametrize("special", [False, True])
def test_each_document_counts_as_it_does_by_itself(tmp_path, name, special):
    tokenizer, choose = tokenizer_named(name), random.Random(0)
    texts = ["".join(choose.choices(WORDS, k=choose.randrange(1, 9))) for _ in range(200)]
    texts += ["<|endof", "text|>", "a  ", "b", "it'", "s", "12", "34"]  # nothing may join across two
    write_parquet(tmp_path / "a.parquet", [{"text": text} for text in texts])
    for number, text in enumerate(wholes := ["", " a", "b ", "", "c"]):
        (tmp_path / f"b{number}.txt").write_text(text)
    options = {"parse_special": special, "add_special": special}
    result = count_files(Corpus((tmp_path,)), tokenizer, CountOptions(**options))
    rows = [tokenizer.encode(text, **options) for text in texts if text.strip()]
    alone = [len(tokenizer.encode(text, **options)) for text in wholes]
    assert [file.tokens for file in result.files] == [sum(map(len, rows)), *alone]
    assert result.loss.lost == sum(each.loss.lost for each in rows)
    assert any("loses content" in note for note in result.notes) == bool(result.loss.lost)


def test_a_long_file_counts_as_it_does_whole(tmp_path):
    text = "".join(random.Random(0).choices(WORDS[:-1], k=700_000))
    (tmp_path / "a.txt").write_bytes(text.encode())
    tokenizer = explorer.load("builtin-multilingual")
    (file,) = count_files(Corpus((tmp_path,)), tokenizer).files
    assert (file.tokens, file.size, file.documents) == (len(tokenizer.encode(text)), len(text.encode()), 1)


def test_the_uses_of_each_token_come_from_rows_long_files_and_chats(tmp_path):
    long = "".join(random.Random(0).choices(WORDS[:-1], k=500_000))
    (tmp_path / "a.txt").write_bytes(long.encode())
    write_jsonl(tmp_path / "b.jsonl", [{"text": "low"}, {"text": "er"}])
    write_jsonl(tmp_path / "c.jsonl", [{"messages": [{"role": "user", "content": "Hi"}] * 2}])
    tokenizer, texts = explorer.load("builtin-multilingual"), [long, "low", "er", "Hi\nHi"]
    uses = token_uses(Corpus((tmp_path,)), tokenizer)
    ids = np.concatenate([tokenizer.encode(text).ids for text in texts])
    assert uses.counts.tolist() == np.bincount(ids, minlength=len(tokenizer)).tolist()
    assert uses.documents == 4
    assert any("with no template" in note for note in uses.ledger.notes())


def test_the_uses_of_a_vocabulary_that_grows():
    uses = token_uses(Corpus(texts=(b"a b a", b"c a")), explorer.load("whitespace"))
    assert uses.counts.tolist() == [3, 1, 1]


def test_a_long_file_that_is_damaged_near_its_end_is_listed_and_not_half_counted(tmp_path):
    (tmp_path / "a.log").write_bytes("é word ".encode() * 400_000 + b"\xff")
    (tmp_path / "b.txt").write_text("one two")
    result = count_files(Corpus((tmp_path,)), explorer.load("builtin-english"))
    assert [file.relative for file in result.files] == ["b.txt"]
    assert result.ledger.listed[0].reason.startswith("is not valid UTF-8: byte 0xFF at offset 3,200,000")


def test_a_folder_is_left_out_without_reading_again(tmp_path):
    for name, words in {"a/x": 1, "a/b/y": 2, "ab/z": 4, "top": 8}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("word " * words)
    result = count_files(Corpus((tmp_path,)), explorer.load("whitespace"))
    (tmp_path / "top").unlink()
    assert [(node.path, node.tokens) for node in result.tree.children] == [("top", 8), ("ab", 4), ("a", 3)]
    assert [result.without([path]).tree.tokens for path in ("a", "a/b", "top", "")] == [12, 13, 7, 0]


def test_the_work_can_be_sent_to_another_process(tmp_path):
    def elsewhere(work, parts, progress):
        return [
            pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(work))(part, progress))) for part in parts
        ]

    write_jsonl(tmp_path / "a.jsonl", [{"messages": [{"role": "user", "content": "Hi there"}]}] * 3)
    options = CountOptions(template="{% for m in messages %}{{ m.content }}{% endfor %}")
    given = Corpus((tmp_path,)), explorer.load("builtin-english"), options
    assert count_files(*given, run=elsewhere).tokens == 3 * len(given[1].encode("Hi there"))


def test_a_template_that_no_document_uses_is_pointed_out(tmp_path):
    (tmp_path / "a.txt").write_text("Hi")
    result = count_files(Corpus((tmp_path,)), explorer.load("bytes"), CountOptions(template="{{ messages }}"))
    assert result.notes == ("The template was not used, as no document is a chat.",)


def test_the_verdicts_examples():
    outcome = doctest.testmod(budget)
    assert outcome.attempted and not outcome.failed
