"""The manual's lines that make a new embedding matrix from token_map.json."""

import re
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoTokenizer

import explorer
from tests.training.texts import prose
from tests.vocabularies import ours

MANUAL = Path(__file__).parents[2] / "docs/adapting.md"


@pytest.mark.parametrize("job", ["extend", "prune"])
def test_a_chat_in_transformers_gets_rows_that_add_up_to_the_bases(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    base, texts = ours("smollm2"), [prose("hi")]
    if job == "extend":
        adapted = explorer.train(texts=texts, extend=base, merges=200, special_tokens="<|new|>")
    else:
        adapted = explorer.prune(base, texts=texts, vocab_size=3000)
    adapted.save("extended/")
    theirs, chat = AutoTokenizer.from_pretrained("extended"), [{"role": "user", "content": texts[0][:300]}]
    ids = theirs.apply_chat_template(chat, add_generation_prompt=True, return_dict=False)
    assert ids == explorer.chat(adapted, chat).ids.tolist() != explorer.chat(base, chat).ids.tolist()
    assert (theirs.eos_token, len(theirs)) == ("<|im_end|>", len(adapted))

    def byte_counts(tokenizer):
        tokens = map(tokenizer.token_bytes, range(len(tokenizer)))
        return np.array([(len(token), sum(token)) for token in tokens], float)

    manual = {}
    exec(re.search(r"(?s)```python\n(import json.*?)```", MANUAL.read_text("utf-8"))[1], manual)
    parts = np.array(list(map(len, manual["token_map"])))[:, None]
    assert np.allclose(manual["remapped"](byte_counts(base)) * parts, byte_counts(adapted))
