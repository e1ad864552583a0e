import random
from itertools import product

import pytest
import sentencepiece
import tokenizers
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from tokenizers import normalizers as theirs

from explorer.base.errors import ExplorerError
from explorer.core import normalizers as ours
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.expressions import Regex
from explorer.core.stream import Stream
from tests.core.steps import charsmap, check_invariants, pieces, run, texts

FLAGS = (False, True)
PAIRS = [
    *[(ours.UnicodeForm(form), getattr(theirs, form)()) for form in ("NFC", "NFD", "NFKC", "NFKD")],
    (ours.Lowercase(), theirs.Lowercase()),
    (ours.StripAccents(), theirs.StripAccents()),
    (ours.Nmt(), theirs.Nmt()),
    *[(ours.Strip(*sides), theirs.Strip(*sides)) for sides in product(FLAGS, FLAGS)],
    (ours.Prepend("▁"), theirs.Prepend("▁")),
    *[(ours.Replace(*r), theirs.Replace(*r)) for r in [(" ", "▁"), ("``", '"'), ("a", ""), ("▁", " ")]],
    *[
        (ours.Replace(Regex(source), content), theirs.Replace(tokenizers.Regex(source), content))
        for source, content in [(" {2,}", "▁"), (r"\s+", " "), (r"\p{M}", "")]
    ],
    *[
        (ours.BertNormalizer(*options), theirs.BertNormalizer(*options))
        for options in [(True, True, None, True), (True, True, None, False), (False, True, True, False),
                        (True, False, False, True), (False, False, None, False)]
    ],
    *[(ours.Precompiled(charsmap(r)), theirs.Precompiled(charsmap(r))) for r in ("nmt_nfkc", "nfkc_cf")],
]  # fmt: skip


@pytest.mark.parametrize(("step", "reference"), PAIRS, ids=[step.describe() for step, _ in PAIRS])
def test_text_is_that_of_tokenizers(step, reference):
    for text in texts(1, 400):
        assert run(text, step).data.decode() == reference.normalize_str(text), ascii(text)
    whole = "".join(texts(2, 400))
    assert run(whole, step).data.decode() == reference.normalize_str(whole)


def test_sequences_keep_the_text_and_the_spans_right():
    chance = random.Random(3)
    for text in texts(3, 600):
        chosen = chance.choices(PAIRS, k=chance.randint(1, 4))
        stream, expected = run(text, *(step for step, _ in chosen)), text
        for _, reference in chosen:
            expected = reference.normalize_str(expected)
        assert stream.data.decode() == expected, ascii(text)
        check_invariants(text, stream)


@pytest.mark.parametrize(
    "step", [*(step for step, _ in PAIRS), ours.SentencePieceNormalizer(charsmap("nmt_nfkc"))]
)
def test_each_piece_is_treated_by_itself_and_added_tokens_not_at_all(step):
    token = "< É\x01 >"
    parts = [text for text in texts(4, 30) if text]
    stream = AddedTokens((AddedToken(7, token),)).cut_raw(Stream.of(token.join(parts).encode()), True)
    assert step.apply(stream).data.decode() == token.join(run(part, step).data.decode() for part in parts)


SYMBOLS = ("Ａb", "a  b", " x ", "▁▁", "ﬁ", "b▁")


def sentencepiece_with(rule, symbols, dummy, collapse, escape, suffix):
    model = ModelProto()
    model.pieces.add(piece="<unk>", type=2)
    model.pieces.add(piece="normal")
    for symbol in symbols:
        model.pieces.add(piece=symbol, type=4)
    model.trainer_spec.treat_whitespace_as_suffix = suffix
    spec = model.normalizer_spec
    spec.precompiled_charsmap = charsmap(rule)
    spec.add_dummy_prefix, spec.remove_extra_whitespaces, spec.escape_whitespaces = dummy, collapse, escape
    return sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString())


@pytest.mark.parametrize("rule", ["identity", "nfkc", "nmt_nfkc_cf"])
@pytest.mark.parametrize("symbols", [(), SYMBOLS], ids=["plain", "user-defined"])
def test_text_is_that_of_sentencepiece(rule, symbols):
    for seed, options in enumerate(product(FLAGS, repeat=4)):
        step = ours.SentencePieceNormalizer(charsmap(rule), symbols, *options)
        reference = sentencepiece_with(rule, symbols, *options)
        samples = list(texts(seed, 40, extra=[" ", " ", " ", "▁", *symbols]))
        for text in [*samples, " ", "  ", "\x01", "▁", " ▁ ", "¨", " ¨", "plain words ".join(samples * 2)]:
            stream = run(text, step)
            assert stream.data.decode() == reference.normalize(text), (options, ascii(text))
            if len(text) < 8:
                check_invariants(text, stream)


def as_llama_cpp(mapped, dummy, collapse, suffix):
    """Its treatment of spaces, in plain words."""
    if collapse:
        marked = "".join(f"▁{word}" for word in mapped.split(" ") if word)
    else:
        marked = "▁" * (dummy and not suffix and bool(mapped.strip(" "))) + mapped.replace(" ", "▁")
    return marked + "▁" * (dummy and suffix)


@pytest.mark.parametrize(("dummy", "collapse", "suffix"), list(product(FLAGS, repeat=3)))
def test_llama_cpp_differs_only_about_spaces(dummy, collapse, suffix):
    step = ours.SentencePieceNormalizer(
        charsmap("nfkc"), SYMBOLS, dummy, collapse, True, suffix, llama_cpp=True
    )
    mapping = sentencepiece_with("nfkc", SYMBOLS, False, False, False, False)
    for text in filter(None, texts(5, 150, extra=[" ", " ", "▁", *SYMBOLS])):
        assert run(text, step).data.decode() == as_llama_cpp(mapping.normalize(text), dummy, collapse, suffix)


def test_the_two_readings_of_a_character_map_differ():
    rules = charsmap("nmt_nfkc")
    plain = ours.SentencePieceNormalizer(rules, add_dummy_prefix=False)
    assert pieces(run("Ａ\u0301ｶﾞ", plain)) == ["Áガ"]
    assert pieces(run("Ａ\u0301ｶﾞ", ours.Precompiled(rules))) == ["Aカ\u3099"]


@pytest.mark.parametrize("blob", [b"\x01", b"\x03\0\0\0abc", b"\x00\x04\0\0" + bytes(100), b"\0\0\0\0\xff\0"])
def test_a_damaged_character_map_is_refused(blob):
    with pytest.raises(ExplorerError, match="character map is damaged"):
        ours.Precompiled(blob)


def test_gguf_bert_keeps_the_first_part_of_each_character():
    assert pieces(run("Äİ한\u093f\x01\tx\u1c89", ours.GgufBertNormalizer())) == ["ai\u1112 x\u1c89"]
    assert pieces(run("Äİ한", ours.GgufBertNormalizer(strip_accents=False))) == ["äi한"]


@pytest.mark.parametrize(
    ("any_whitespace", "prepend", "expected"),
    [
        (False, "always", "▁a▁▁b\n#▁c#▁d▁"),
        (False, "first", "▁a▁▁b\n#c#▁d▁"),
        (False, "never", "a▁▁b\n#c#▁d▁"),
        (True, "always", "▁a▁b#▁c#▁d"),
        (True, "first", "▁a▁b#c#d"),
        (True, "never", "a▁b#c#d"),
    ],
)
def test_format_2_marks_spaces_as_tokenizers_1_does(any_whitespace, prepend, expected):
    text = "a ▁b\n#c# d "
    stream = AddedTokens((AddedToken(0, "#"),)).cut_raw(Stream.of(text.encode()), True)
    stream = ours.MarkSpaces("▁", ours.Scheme(prepend), any_whitespace).apply(stream)
    assert stream.data.decode() == expected
    check_invariants(text, stream)


def test_recent_tables_know_newer_marks():
    assert pieces(run("a\u0897\u0316", ours.UnicodeForm("NFC"))) == ["a\u0897\u0316"]
    assert pieces(run("a\u0897\u0316", ours.UnicodeForm("NFC", recent=True))) == ["a\u0316\u0897"]


def test_a_long_run_of_marks_is_ordered():
    assert pieces(run("x" + "\u0301\u0316" * 100_000, ours.UnicodeForm("NFD"))) == [
        "x" + "\u0316" * 100_000 + "\u0301" * 100_000
    ]


def test_a_text_may_grow_many_times_over():
    assert run("ﷺ" * 1000, ours.UnicodeForm("NFKC")).data.decode() == theirs.NFKC().normalize_str("ﷺ" * 1000)
    assert run(" " * 5000, ours.Replace(" ", "▁")).data.decode() == "▁" * 5000


def test_bert_orders_the_marks_that_survive_but_not_across_a_stripped_vowel_sign():
    for text in ("x\U0001d16d\u0301\U0001d165", "x\U0001d16d\u0941\U0001d165"):
        assert pieces(run(text, ours.BertNormalizer())) == [theirs.BertNormalizer().normalize_str(text)]
