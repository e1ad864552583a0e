"""Short ways to train in a test, with our trainers and with sentencepiece."""

import io
from functools import cache

import tokenizers
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from explorer import formats
from explorer.corpus.source import Corpus
from explorer.training.options import TrainingOptions
from explorer.training.run import Training
from tests.training.texts import english, prose
from tests.vocabularies import ours

NEW_STYLES = ["sentencepiece-bpe", "wordpiece", "wordpiece-likelihood", "unigram"]


def training(text, style, held_out=None, **options):
    held = held_out and Corpus(texts=(held_out.encode(),))
    return Training(Corpus(texts=(text.encode(),)), TrainingOptions(style=style, **options), held_out=held)


def run_on(text, held_out=None, **options):
    """The history of a finished extension or pruning."""
    return training(text, "byte-level", held_out, **options).finish()


@cache
def small(name):
    """A base: the built-in English one, a small one trained in that style, or a real one."""
    if name in NEW_STYLES:
        return training(prose("en") + " 0 1 2 8", name, vocab_size=700).finish().tokenizer()
    return english() if name == "english" else ours(name)


def in_own_library(tokenizer, folder):
    """For tokenizer.json and .model, where it can be saved so: that library's encoder of plain text."""
    encoders = []
    if formats.refusal(tokenizer, "tokenizer.json") is None:
        tokenizer.save(folder / "own.json")
        theirs = tokenizers.Tokenizer.from_file(str(folder / "own.json"))
        theirs.encode_special_tokens = True
        encoders.append(lambda text: theirs.encode(text, add_special_tokens=False).ids)
    if formats.refusal(tokenizer, "sentencepiece") is None:
        tokenizer.save(folder / "own.model")
        encoders.append(SentencePieceProcessor(model_file=str(folder / "own.model")).encode)
    assert encoders
    return encoders


def tokens_of(tokenizer):
    return [token.decode() for token in tokenizer.vocabulary.tokens]


def random_words(rng, letters="abc", most=30):
    return ["".join(rng.choices(letters, k=rng.randint(1, 7))) for _ in range(rng.randint(1, most))]


def sentencepiece(path, model_type, size, **more):
    """Trained with the settings of our two SentencePiece styles."""
    model = io.BytesIO()
    SentencePieceTrainer.train(
        input=str(path), model_writer=model, model_type=model_type, vocab_size=size, num_threads=1,
        normalization_rule_name="identity", remove_extra_whitespaces=False, character_coverage=1.0,
        byte_fallback=True, max_sentence_length=1 << 30, minloglevel=2, **more,
    )  # fmt: skip
    return SentencePieceProcessor(model_proto=model.getvalue())
