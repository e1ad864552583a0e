"""A model's safetensors, and the files beside them that say whether its embedding is tied."""

import json
import shutil
from functools import cache

import explorer
from explorer.analysis.vocabulary.audit.undertrained import rank_tokens
from explorer.analysis.vocabulary.table import VocabularyTable
from tests.analysis.vocabulary.audit.weights import random_rows, save
from tests.fuzz.mutators import VALUES, mutated, mutated_bytes, parts_of

SIDE_FILES = {
    "config.json": {"text_config": {"tie_word_embeddings": False}},
    "model.safetensors.index.json": {"weight_map": {"lm_head.weight": "other.safetensors"}},
}


@cache
def _table():
    return VocabularyTable.of(explorer.load("builtin-english").truncated(40))


def read_damaged(rng, scratch):
    shutil.rmtree(folder := scratch / "weights", ignore_errors=True)
    folder.mkdir()
    names = ["wte.weight", "lm_head.weight"][: rng.choice((1, 2))]
    tensors = {name: random_rows(300, rng.randrange(2))[:, :4] for name in names}
    path = save(folder / "model.safetensors", tensors, rng.choice(("F64", "F32", "F16", "BF16")))
    data, roll = path.read_bytes(), rng.random()
    if roll < 0.5:
        end = 8 + int.from_bytes(data[:8], "little")
        values = [*VALUES, *parts_of(json.loads(data[8:end])), "F16", "I8", 2**24, 2**59]
        header = mutated(rng, rng.choice((".json", ".json", ".txt")), data[8:end], values)
        path.write_bytes(len(header).to_bytes(8, "little") + header + data[end:])
    elif roll < 0.9:
        path.write_bytes(mutated_bytes(rng, data))
    else:
        name, content = rng.choice(list(SIDE_FILES.items()))
        (folder / name).write_bytes(mutated(rng, name, json.dumps(content).encode()))
    ranking = rank_tokens(_table(), rng.choice((path, folder)))
    assert ranking.measure and set(ranking.suspects.tolist()) <= set(ranking.order.tolist())
