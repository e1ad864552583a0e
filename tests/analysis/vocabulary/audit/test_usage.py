import json
import math
from collections import Counter

import pytest
import regex

import explorer
from explorer.base.storage import resource
from tests.analysis.small_vocabularies import small


def passages():
    return [file.read_text(encoding="utf-8") for file in sorted(resource("parallel").glob("*.txt"))]


def expected(tokenizer, documents):
    counts = Counter(id for text in documents for id in tokenizer.encode(text).ids.tolist())
    entropy = math.log2(sum((count / counts.total()) ** 3 for count in counts.values())) / (1 - 3)
    words = sum(len(regex.findall(r"[\p{L}\p{M}\u200c\u200d]+", text)) for text in documents)
    return counts, entropy / math.log2(len(counts)), counts.total() / words


@pytest.mark.parametrize("name", ["multilingual", "wordpiece"])
def test_the_figures_follow_their_definitions(name, tmp_path):
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps({"body": text}) + "\n" for text in passages()))
    audit = explorer.audit(small(name), corpus=tmp_path, column="body")
    counts, renyi, fertility = expected(small(name), passages())
    assert audit.uses == [counts[id] for id in range(len(small(name)))]
    assert audit.never_used == [id for id in range(len(small(name))) if id not in counts]
    assert (audit.renyi_efficiency, audit.fertility) == pytest.approx((renyi, fertility))
    assert audit.utilisation == len(counts) / len(small(name))
    assert ("flatters its fertility" in " ".join(audit.notes)) == (name == "wordpiece")


def test_a_word_across_two_blocks_of_a_long_file_counts_once(tmp_path):
    (tmp_path / "long.txt").write_text(("lowest" * 50 + "किताबें ") * 12_000, encoding="utf-8")
    assert explorer.audit("bytes", corpus=tmp_path / "long.txt").as_json()["words"] == 12_000


def test_figures_that_do_not_exist_are_none(tmp_path):
    (tmp_path / "a.txt").write_text("777")
    audit = explorer.audit("bytes", corpus=[tmp_path / "a.txt"])
    assert (audit.renyi_efficiency, audit.fertility, audit.uses[ord("7")]) == (None, None, 3)
    with pytest.raises(explorer.ExplorerError, match="no fixed tokens"):
        explorer.audit("whitespace", corpus=tmp_path)
