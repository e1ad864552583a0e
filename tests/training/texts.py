"""Generated text to train on."""

import random
from functools import cache

import explorer
from explorer.base.storage import resource

LANGUAGES = sorted(path.stem for path in resource("parallel").glob("*.txt"))


@cache
def prose(language):
    """1,500 words in that language's letters, a few common and many rare. The same on every run."""
    rng, text = random.Random(language), resource(f"parallel/{language}.txt").read_text("utf-8")
    real = [word[:12] for word in text.split()]
    words = real + [rng.choice(real)[:4] + rng.choice(real)[-4:] for _ in range(1000)]
    chosen = rng.choices(words, [1 / (rank + 5) for rank in range(len(words))], k=1500)
    return "".join(word + rng.choice("         \n") for word in chosen)


@cache
def english():
    return explorer.load(resource("vocabularies/english.json"))
