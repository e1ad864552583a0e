"""Short ways to train in a test, with our trainers and with sentencepiece."""

import io

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from explorer.corpus.documents import Corpus
from explorer.training.options import TrainingOptions
from explorer.training.run import Training

NEW_STYLES = ["sentencepiece-bpe", "wordpiece", "wordpiece-likelihood", "unigram"]


def training(text, style, held_out=None, **options):
    held = held_out and Corpus(texts=(held_out.encode(),))
    return Training(Corpus(texts=(text.encode(),)), TrainingOptions(style=style, **options), held_out=held)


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
