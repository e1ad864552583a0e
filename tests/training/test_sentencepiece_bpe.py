import random
import sys

import explorer
from explorer.reference import sentencepiece_trainer as reference
from tests.training.runs import random_words, sentencepiece, tokens_of, training
from tests.training.texts import LANGUAGES, prose

SCRIPTS = {"a": "Latin", "b": "Latin", "я": "Cyrillic", "1": "Common", ".": "Common", "\u0301": None}


def test_random_text_gives_the_tokens_of_the_plain_trainer():
    for seed in range(60):
        rng = random.Random(seed)
        words = random_words(rng, ["a", "b", *SCRIPTS])
        text = "".join(word + rng.choice([" ", " ", "  ", "\n", "\n "]) for word in rng.choices(words, k=60))
        least, longest = rng.randint(1, 3), rng.choice([3, 16])
        history = training(
            text, "sentencepiece-bpe", merges=40, min_frequency=least, max_token_length=longest
        ).finish()
        expected = reference.learn_bpe(
            reference.words_of(text),
            40,
            min_frequency=least,
            fits=lambda token, longest=longest: (
                len(token) <= longest and reference.in_one_script(token, SCRIPTS.get)
            ),
        )
        assert tokens_of(history.tokenizer())[259 : 259 + len(history)] == expected


def test_tokens_ids_and_scores_are_those_of_sentencepiece(write):
    odd = (
        "\tindented  twice,1.5e10 e\u0301\u0301. \u0301x ラーメン屋さん a\0b\x1fc\r\n\n   \n"
        + "ab" * 20
        + "\n"
    )
    if sys.platform == "win32":  # where sentencepiece reads \r\n as \n
        odd = odd.replace("\r", "")
    text = "".join(map(prose, LANGUAGES)) + odd * 40
    path = write(text)
    ours, theirs = explorer.train(path, 5000, style="sentencepiece-bpe"), sentencepiece(path, "bpe", 5000)
    assert tokens_of(ours) == theirs.id_to_piece(list(range(5000)))
    assert ours.vocabulary.scores.tolist() == theirs.get_score(list(range(5000)))
    assert list(ours.encode(text + "unseen ☃").ids) == theirs.encode(text + "unseen ☃")
