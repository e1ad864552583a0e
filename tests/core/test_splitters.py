import random
from itertools import product

import pytest
import tokenizers
from tokenizers import normalizers as their_normalizers
from tokenizers import pre_tokenizers as theirs

from explorer.base.errors import ExplorerError
from explorer.core import normalizers
from explorer.core import splitters as ours
from explorer.core.expressions import Dialect, Regex
from explorer.core.normalizers import Scheme
from explorer.core.patterns import PATTERNS, Scan
from explorer.core.splitters import Behavior
from tests.core.steps import charsmap, check_invariants, pieces, run, texts

FLAGS = (False, True)
PAIRS = [
    (ours.Whitespace(), theirs.Whitespace()),
    (ours.WhitespaceSplit(), theirs.WhitespaceSplit()),
    (ours.BertSplit(), theirs.BertPreTokenizer()),
    (ours.FixedLength(3), theirs.FixedLength(3)),
    (ours.Split("a", Behavior.REMOVED), theirs.CharDelimiterSplit("a")),
    *[(ours.Digits(each), theirs.Digits(each)) for each in FLAGS],
    *[(ours.Punctuation(how), theirs.Punctuation(how.name.lower())) for how in Behavior],
    *[
        (ours.Metaspace(marker, scheme, split), theirs.Metaspace(marker, scheme.value, split))
        for marker, scheme, split in [
            *product("▁", (Scheme.ALWAYS, Scheme.NEVER), FLAGS),
            ("_", Scheme.ALWAYS, True),
        ]
    ],
    *[
        (ours.Split(our_pattern, how, invert), theirs.Split(pattern, how.name.lower(), invert))
        for our_pattern, pattern in [
            (" ", " "),
            ("--", "--"),
            *[(Regex(r), tokenizers.Regex(r)) for r in (r"\W", "a*")],
        ]
        for how, invert in product(Behavior, FLAGS)
    ],
]


@pytest.mark.parametrize(("step", "reference"), PAIRS, ids=[step.describe() for step, _ in PAIRS])
def test_pieces_are_those_of_tokenizers(step, reference):
    for text in texts(1, 120, extra=[" ", " ", "-", "--", "a"]):
        assert pieces(run(text, step)) == [piece for piece, _ in reference.pre_tokenize_str(text)], ascii(
            text
        )


def test_each_step_of_a_sequence_subdivides_the_pieces_before():
    chance = random.Random(2)
    for text in texts(2, 500, extra=[" ", "-", "a"]):
        chosen = [chance.choice(PAIRS[:17] if chance.random() < 0.7 else PAIRS) for _ in range(3)]
        stream = run(text, *(step for step, _ in chosen))
        expected = theirs.Sequence([reference for _, reference in chosen]).pre_tokenize_str(text)
        assert pieces(stream) == [piece for piece, _ in expected], (chosen, ascii(text))
        check_invariants(text, stream)


@pytest.mark.parametrize(
    ("step", "reference"),
    [
        (normalizers.Strip(), their_normalizers.Strip()),
        (normalizers.UnicodeForm("NFKC"), their_normalizers.NFKC()),
        (normalizers.BertNormalizer(), their_normalizers.BertNormalizer()),
        (normalizers.Prepend("x "), their_normalizers.Prepend("x ")),
        (normalizers.Replace("``", '"'), their_normalizers.Replace("``", '"')),
        (normalizers.Precompiled(charsmap("nmt_nfkc")), their_normalizers.Precompiled(charsmap("nmt_nfkc"))),
    ],
)
def test_first_means_offset_0_of_the_original_text(step, reference):
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.BPE({f"<0x{b:02X}>": b for b in range(256)}, [], byte_fallback=True)
    )
    tokenizer.normalizer = reference
    tokenizer.pre_tokenizer = theirs.Sequence(
        [theirs.WhitespaceSplit(), theirs.Metaspace(prepend_scheme="first")]
    )
    for text in texts(3, 300, extra=["``", " ", "\x01"]):
        if isinstance(step, normalizers.Precompiled) and set(text) & set("¨´ﷺ"):
            continue  # beside a deleted character, tokenizers misplaces the parts of one that holds a space
        if isinstance(step, normalizers.BertNormalizer) and text.startswith("\U0001d165"):
            continue  # tokenizers gives a reordered mark the offset of the place that it moves to
        stream = run(text, step, ours.WhitespaceSplit(), ours.Metaspace(prepend=Scheme.FIRST))
        assert "".join(pieces(stream)) == bytes(tokenizer.encode(text).ids).decode(), ascii(text)


def test_the_prefix_space_goes_on_every_piece_that_lacks_one():
    steps = ours.Punctuation(), normalizers.PrefixSpace(), Scan("gpt2")
    assert pieces(run("a,b, c", *steps)) == [" a", " ,", " b", " ,", " c"]


def test_after_other_cuts_a_rewriting_splitter_invents_no_spaces():
    for step, expected in [
        (ours.Metaspace(), ["▁a", ",", "▁b"]),
        (normalizers.PrefixSpace(), [" a", ",", " b"]),
    ]:
        assert pieces(run("a, b", Scan("gpt2"), step.unsplit())) == expected


def test_subword_nmt_splits_only_at_spaces_and_line_breaks():
    assert pieces(run(" a\tb  c\xa0d\r\ne\n", ours.SubwordNmtSplit())) == ["a\tb", "c\xa0d", "e"]


def test_gguf_bert_isolates_ideographs_and_newer_punctuation():
    assert pieces(run("a中文$b\u061dc €d", ours.GgufBertSplit())) == [*"a中文$b\u061dc", "€d"]


def test_recent_tables_know_newer_characters():
    assert [len(run("a\u061db", ours.BertSplit(recent)).ids) for recent in FLAGS] == [1, 3]
    assert len(run("a\u061db", ours.Punctuation(Behavior.CONTIGUOUS, recent=True)).ids) == 1
    assert [len(run("a\U0001246fb", ours.Digits(recent=recent)).ids) for recent in FLAGS] == [1, 3]


def test_known_patterns_get_a_scanner_only_where_it_does_the_same():
    gpt2, cl100k = PATTERNS["gpt2"], PATTERNS["cl100k"]
    assert ours.split_on(Regex(gpt2)) == Scan("gpt2")
    assert ours.split_on(Regex(gpt2), Behavior.REMOVED, invert=True) == Scan("gpt2")
    assert ours.split_on(Regex(cl100k, Dialect.FANCY)) == Scan("cl100k")
    assert pieces(run("1234567", ours.split_on(Regex(cl100k)))) == ["1234567"]
    assert pieces(run("a1234", ours.split_on(Regex(PATTERNS["ds1"]), Behavior.REMOVED, invert=True))) == [
        "123",
        "4",
    ]


@pytest.mark.parametrize("name", ours.PATTERN_CHOICES)
def test_every_choice_of_pattern_keeps_the_whole_text(name):
    for text in texts(4, 30):
        assert "".join(pieces(run(text, *ours.splitters_for(name)))) == text


def test_a_rank_file_drops_what_its_pattern_does_not_match():
    assert pieces(run("ab, cd", *ours.splitters_for("[a-z]"))) == [*"abcd"]


def test_a_misspelled_name_is_not_taken_for_a_regex():
    with pytest.raises(ExplorerError, match=r"no split pattern 'gpt-2'.*gpt2"):
        ours.splitters_for("gpt-2")
    with pytest.raises(ExplorerError, match="no split pattern"):
        ours.splitters_for("qwen3.5")
    assert pieces(run("b ab", *ours.splitters_for("a?b"))) == ["b", "ab"]
