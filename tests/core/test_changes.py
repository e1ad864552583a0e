import numpy as np
import pytest

from explorer.core import characters
from explorer.core.changes import count_loss, find_changes
from explorer.core.expressions import Regex
from explorer.core.marks import Change, Loss
from explorer.core.normalizers import (
    BertNormalizer,
    GgufBertNormalizer,
    Lowercase,
    Precompiled,
    PrefixSpace,
    Prepend,
    Replace,
    SentencePieceNormalizer,
    Strip,
    UnicodeForm,
)
from explorer.core.splitters import Behavior, BertSplit, Metaspace, Split, WhitespaceSplit
from explorer.native.boundary import ints
from tests.core.steps import charsmap, pieces, run, texts

NORMALIZED, CHANGED, DROPPED, UNKNOWN = Change
BERT = BertNormalizer(), BertSplit()
LLAMA = Prepend("▁"), Replace(" ", "▁")
T5 = Precompiled(charsmap("nmt_nfkc")), WhitespaceSplit(), Metaspace()
XLMR = (SentencePieceNormalizer(charsmap("nmt_nfkc")),)


def rows_of(text, steps, unknown=()):
    """With each piece one token."""
    stream = run(text, *steps)
    flags = np.array([piece in unknown for piece in pieces(stream)], bool)
    return find_changes(text.encode(), stream, stream.starts, stream.ends, flags)


def spelled(text, rows):
    return [(text.encode()[start:end].decode(), kind) for start, end, kind in rows.tolist()]


@pytest.mark.parametrize(
    ("text", "steps", "expected"),
    [
        ("plain words", (), []),
        (" two  spaces\n", LLAMA, []),
        ("one two", T5, []),
        ("one two", XLMR, []),
        ("one", (PrefixSpace(),), []),
        ("a▁b", LLAMA, [("▁", CHANGED)]),
        ("a▁b", (SentencePieceNormalizer(),), [("▁", CHANGED)]),
        ("a  b", (Replace(Regex(" {2,}"), "▁"), Metaspace()), [("  ", NORMALIZED)]),
        (" a\tb  c", XLMR, [(" ", NORMALIZED), ("\t", NORMALIZED), (" ", NORMALIZED)]),
        ("xﬁＡ²e\u0301", XLMR, [("ﬁＡ²e\u0301", NORMALIZED)]),
        ("نامه\u200cها", XLMR, [("\u200c", CHANGED)]),
        ("نامه\u200cها", T5, [("\u200c", CHANGED)]),
        ("a\x01b", T5, [("\x01", DROPPED)]),
        ("Ａ\u0301", T5, [("Ａ\u0301", CHANGED)]),
        ("Ab cé", BERT, [("A", NORMALIZED), (" ", NORMALIZED), ("é", CHANGED)]),
        ("e\u0301", BERT, [("\u0301", DROPPED)]),
        ("कुछ", BERT, [("ु", DROPPED)]),
        ("が中한", BERT, [("が", CHANGED), ("한", NORMALIZED)]),
        ("한", (GgufBertNormalizer(),), [("한", CHANGED)]),
        (" a ", (Strip(),), [(" ", NORMALIZED), (" ", NORMALIZED)]),
        ("``a", (Replace("``", '"'),), [("``", CHANGED)]),
        ("ab", (Replace("ab", "ba"),), [("ab", CHANGED)]),
        ("a\nb", (Replace("\n", "<n>"),), [("\n", CHANGED)]),
        ("a-b", (Split("-", Behavior.REMOVED),), [("-", DROPPED)]),
        ("aＢ", (UnicodeForm("NFKC"), Lowercase(), Split("b", Behavior.REMOVED)), [("Ｂ", DROPPED)]),
    ],
)
def test_normalization_is_told_from_loss(text, steps, expected):
    assert spelled(text, rows_of(text, steps)) == expected


def test_an_unknown_token_outweighs_what_was_done_before():
    assert spelled("a Ω😀", rows_of("a Ω😀", BERT, unknown=["ω😀"])) == [(" ", NORMALIZED), ("Ω😀", UNKNOWN)]


def test_what_the_model_leaves_out_is_dropped():
    text, stream = "a\x04bé\x04c", run("a\x04bé\x04c")
    tokens = ints([0, 2, 4]), ints([1, 3, 7]), np.zeros(3, bool)
    assert spelled(text, find_changes(text.encode(), stream, *tokens)) == [("\x04", DROPPED), ("é", DROPPED)]
    whole = ints([0]), ints([7]), np.zeros(1, bool), ints([[1, 2], [5, 6]])
    assert spelled(text, find_changes(text.encode(), stream, *whole)) == [("\x04", DROPPED)] * 2


@pytest.mark.parametrize("recent", [False, True])
def test_case_and_normal_forms_never_count_as_loss(recent):
    changing = {c for name in ("lower", "canonical", "compatible") for c in characters.mapping(name, recent)}
    text = "|".join([*sorted(changing), "한글", *texts(1, 500)])
    for step in [Lowercase(recent), *(UnicodeForm(form, recent) for form in ("NFC", "NFD", "NFKC", "NFKD"))]:
        rows = rows_of(text, [step])
        assert len(rows) and spelled(text, rows[rows[:, 2] != NORMALIZED]) == []


@pytest.mark.parametrize("steps", [BERT, LLAMA, T5, XLMR])
def test_counts_add_up_over_the_parts_of_a_text(steps):
    def loss(text):
        return count_loss(text.encode(), rows_of(text, steps))

    parts = [f"|{text}|" for text in texts(2, 150)]
    assert loss("".join(parts)) == sum(map(loss, parts), Loss())


def test_loss_counts_characters():
    assert count_loss("é😀ab".encode(), ints([[0, 2, CHANGED], [2, 7, UNKNOWN]])) == Loss(
        changed=1, unknown=2
    )
