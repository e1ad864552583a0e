import random

import pytest

from explorer.base.errors import ExplorerError
from explorer.core import streaming
from explorer.core.streaming import StreamEncoder
from explorer.core.windows import Window
from tests.core.pipelines import FAMILIES, pipeline
from tests.strategies import tricky_text


def streamed(tokenizer, text, block):
    """The settled windows, at their offsets in the whole text."""
    encoder, windows, at = StreamEncoder(tokenizer), [], 0
    for start in range(0, len(text), block):
        for _, window in encoder.feed(text[start : start + block].encode(), last=start + block >= len(text)):
            windows.append(window.moved(at - window.start))
            at = windows[-1].end
    return windows


@pytest.mark.parametrize("name", FAMILIES)
def test_the_parts_have_the_tokens_of_the_whole_text(name, monkeypatch):
    monkeypatch.setattr(streaming, "OVERLAP", 256)
    tokenizer, rng = pipeline(name), random.Random(name)
    parts = [tricky_text(rng, extra=["</s>"]) for _ in range(400)]
    parts += ["7" * 1001, "\n" + " " * 900 + "\n", "a" * 1000, "'s" * 400]
    rng.shuffle(parts)
    text = "".join(parts)
    windows, whole = streamed(tokenizer, text, 300), Window.of(tokenizer.encode(text))
    assert Window.joined(windows).agrees(whole, None, None)
    assert windows[-1].end == whole.end
    assert len(windows) > 2 if tokenizer.local else len(windows) == 1


def test_a_text_with_no_safe_join_is_refused_past_the_limit(monkeypatch):
    monkeypatch.setattr(streaming, "MAX_WINDOW", 40_000)
    with pytest.raises(ExplorerError, match="cannot take this document in parts"):
        streamed(pipeline("gpt2"), "a" * 50_000, 1000)
