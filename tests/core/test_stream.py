from explorer.core.normalizers import BertNormalizer, Lowercase, Prepend, SentencePieceNormalizer, UnicodeForm
from explorer.core.splitters import BertSplit, Metaspace, WhitespaceSplit
from explorer.native.boundary import ints
from tests.core.steps import charsmap, pieces, run, sources


def test_without_edits_spans_come_back_uncopied():
    stream = run("already lower", Lowercase(), UnicodeForm("NFC"), WhitespaceSplit())
    starts, ends = stream.original_spans(stream.starts, stream.ends)
    assert starts is stream.starts and ends is stream.ends


def test_a_lone_marker_is_inserted_and_one_made_from_a_space_owns_it():
    stream = run("雨 a", SentencePieceNormalizer())
    starts, ends = [0, 3, 6, 9], [3, 6, 9, 10]
    assert sources("雨 a", stream, starts, ends) == ["", "雨", " ", "a"]
    assert stream.inserted(ints(starts), ints(ends)).tolist() == [True, False, False, False]


def test_a_prefix_stands_for_the_space_that_was_dropped_before_it():
    text = " one two  three\nfour"
    stream = run(text, WhitespaceSplit(), Metaspace())
    assert pieces(stream) == ["▁one", "▁two", "▁three", "▁four"]
    assert sources(text, stream) == ["one", " two", " three", "four"]


def test_of_the_parts_of_a_character_the_first_takes_its_bytes():
    stream = run("ﬃx", UnicodeForm("NFKC"), Prepend("_"))
    starts, ends = [0, 1, 2, 3], [1, 2, 3, 5]
    assert sources("ﬃx", stream, starts, ends) == ["", "ﬃ", "", "x"]
    assert stream.inserted(ints(starts), ints(ends)).tolist() == [True, False, False, False]


def test_characters_that_could_compose_but_do_not_keep_their_own_spans():
    assert sources("ㅠㅠ", run("ㅠㅠ", UnicodeForm("NFKC")), [0, 3], [3, 6]) == ["ㅠ", "ㅠ"]


def test_the_first_surviving_part_takes_them_if_the_first_is_dropped():
    assert sources("a¨", run("a¨", UnicodeForm("NFKC"), WhitespaceSplit())) == ["a", "¨"]


def test_deleted_text_is_a_gap_between_spans_but_not_inside_one():
    text = "\x01É\x01t\x01 中文."
    assert sources(text, run(text, BertNormalizer(), BertSplit())) == ["É\x01t", "中", "文", "."]


def test_spans_follow_a_character_map_and_collapsed_spaces():
    text = "  Ａ\u3000 ｂ "
    stream = run(text, SentencePieceNormalizer(charsmap("nmt_nfkc")))
    assert sources(text, stream, [0, 3, 4, 7], [3, 4, 7, 8]) == ["", "Ａ", "\u3000", "ｂ"]
