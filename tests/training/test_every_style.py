"""What must hold for WordPiece, Unigram and SentencePiece BPE alike."""

import json
import random

import pytest
from tokenizers import Tokenizer

import explorer
from explorer.cli import main
from explorer.library import own
from explorer.training import piece_counts
from explorer.training.history import Sample
from explorer.training.run import EXAMPLE
from tests.training.runs import NEW_STYLES, tokens_of, training
from tests.training.texts import prose

pytestmark = pytest.mark.parametrize("style", NEW_STYLES)

HARD = [" ", "  ", "\n", "\r\n", "\t", "▁", "\ufdd0", "_", "!", "<", "<s>", "</s>", "<unk>", "<0x41>",
        "[CLS]", "<|a b|>", "the", "é", "\0", "日本", "😀"]  # fmt: skip


def hard_texts(seed, count, longest=6):
    rng = random.Random(seed)
    return ["".join(rng.choices(HARD, k=rng.randrange(longest))) for _ in range(count)]


def test_tokenizer_json_gives_our_ids_and_no_text_is_lost(style, tmp_path):
    text = prose("hi") + "a▁b ▁▁ \t\tx\r\n" * 9
    ours = training(text, style, vocab_size=500, special_tokens=("<|a b|>",)).finish().tokenizer()
    ours.save(path := tmp_path / "tokenizer.json")
    theirs, reopened = Tokenizer.from_file(str(path)), explorer.load(path)
    assert list(ours.encode(text, add_special=True).ids) == theirs.encode(text).ids
    for parse in (True, False):
        theirs.encode_special_tokens = not parse
        for text in hard_texts(1, 150):
            ids = theirs.encode(text, add_special_tokens=False).ids
            assert ids == list(ours.encode(text, parse_special=parse).ids)
            assert ids == list(reopened.encode(text, parse_special=parse).ids)
            if "wordpiece" not in style:  # BERT's pipeline keeps no spacing
                assert text == ours.decode(ids) == reopened.decode(ids) == theirs.decode(ids, False)


def test_it_can_be_kept_in_the_library(style):
    ours = training(prose("en"), style, vocab_size=500).finish().tokenizer()
    kept, text = explorer.load(own.keep(ours, "mine")), prose("de") + "".join(hard_texts(4, 40))
    assert list(kept.encode(text, add_special=True).ids) == list(ours.encode(text, add_special=True).ids)


def test_every_point_of_the_curves_is_an_exact_count(style, monkeypatch):
    monkeypatch.setattr(piece_counts, "BLOCK_BYTES", 1500)
    text = " " + prose("en") + "".join(hard_texts(2, 30)) + " " + "xy" * 60
    held = "\n" + prose("de") + "".join(hard_texts(3, 60)) + " Ωмега"
    history = training(text, style, held, vocab_size=520).finish()
    assert history.size(len(history)) == 520
    for steps in {*range(0, len(history), 1 + len(history) // 8), len(history)}:
        tokenizer = history.tokenizer(steps)
        assert tokenizer.vocabulary.size == history.size(steps)
        assert history.lengths[steps, Sample.TRAINING] == len(tokenizer.encode(text).ids)
        assert history.lengths[steps, Sample.HELD_OUT] == len(tokenizer.encode(held).ids)


def test_neither_threads_blocks_nor_file_order_change_the_result(style, write, monkeypatch):
    def result(paths, threads):
        vocabulary = explorer.train(paths, 1500, threads=threads, style=style).vocabulary
        return vocabulary.tokens, vocabulary.scores is None or vocabulary.scores.tolist()

    paths = [write(prose(language)) for language in ("en", "ru", "th")]
    expected = result(paths, 1)
    monkeypatch.setattr(piece_counts, "BLOCK_BYTES", 1500)
    assert result(paths[::-1], 4) == expected


def test_the_lesson_shows_the_text_and_predicts_each_merge(style):
    run = training(EXAMPLE + "\nlow, lower.", style, vocab_size=300)
    history = run.finish()
    for steps in range(len(history) + 1):
        lesson = history.lesson(run.small_corpus, steps)
        spelled = tokens_of(lesson.tokenizer)
        words = {"".join(spelled[id].strip("#▁") for id in row.ids): row.figure for row in lesson.words}
        assert words == {
            "low": "6 ×",
            "newest": "6 ×",
            "lower": "3 ×",
            "widest": "3 ×",
            ",": "1 ×",
            ".": "1 ×",
        }
        if style != "unigram" and steps < len(history):
            left, right = (spelled[id] for id in lesson.candidates[0].ids)
            assert tokens_of(history.tokenizer())[history.token_made(steps)] == left + right.removeprefix(
                "##"
            )
    assert "training ends here" in lesson.explanation + lesson.detail


def test_the_command_saves_what_the_function_trains(style, write, tmp_path, capsys):
    path, output = write(prose("en")), tmp_path / "out.json"
    assert (
        main(["train", str(path), "--style", style, "--vocab-size", "500", "-o", str(output), "--json"]) == 0
    )
    report, saved = json.loads(capsys.readouterr().out), explorer.load(output)
    assert tokens_of(saved) == tokens_of(explorer.train(path, 500, style=style))
    assert (report["vocab_size"], report["tokens"]) == (500, len(saved.encode(prose("en")).ids))


def test_a_size_below_the_alphabet_is_refused(style):
    with pytest.raises(explorer.ExplorerError, match="size of 12 is impossible"):
        training(EXAMPLE, style, vocab_size=12)
