"""Auditing Llama 3, and ranking GPT-2's tokens by its weights (548 MB, which this downloads)."""

import time
import tracemalloc

import numpy as np
from safetensors import safe_open

import explorer
from explorer.analysis.vocabulary.audit.undertrained import rank_tokens
from explorer.analysis.vocabulary.table import VocabularyTable
from tests.vocabularies import hub_file, ours

# The tokens that Land and Bartolo (2024) report for GPT-2, in "Fishing for Magikarp".
PUBLISHED = {
    *(40241, 30905, 39752, 40240, 30898, 45544, 36173, 30212, 42089, 30897, 30208, 23090, 37574),
    *(31573, 14827, 42066, 9364, 39749, 39142, 39714, 40219, 30899, 13150, 5815, 17629, 39655),
}


def measured(work):
    """CPU seconds, and then in a second run the most megabytes that numpy and Python held."""
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:5.2f} s {peak / 1e6:5.0f} MB"


def in_a_notebook(file):
    with safe_open(file, "np") as tensors:
        rows = tensors.get_tensor("wte.weight")
    unseen = rows[177:188].mean(axis=0)
    return np.argsort(-(rows @ unseen) / np.linalg.norm(rows, axis=1))


def main():
    gpt2, file = ours("gpt2"), hub_file("openai-community/gpt2", "model.safetensors")
    leaders = rank_tokens(VocabularyTable.of(gpt2), file).suspects[: len(PUBLISHED)].tolist()
    assert set(leaders) == PUBLISHED
    print(f"GPT-2: the first {len(leaders)} are the published ones")
    print("ranking, ours           ", measured(lambda: rank_tokens(VocabularyTable.of(gpt2), file)))
    print("ranking, the whole matrix", measured(lambda: in_a_notebook(file)))
    llama = ours("llama3")
    print("auditing Llama 3        ", measured(lambda: explorer.audit(llama)))


if __name__ == "__main__":
    main()
