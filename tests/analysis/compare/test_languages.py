from pathlib import Path

import numpy as np
import pytest

from explorer.analysis.compare.languages import ReferenceNeeded, language_of, measure_languages, read_parallel
from explorer.base.errors import ExplorerError
from explorer.core.baselines import BASELINES
from tests.analysis.compare.small_vocabularies import ascii_wordpiece
from tests.vocabularies import ours, shared


def by_language(folder, name):
    result = measure_languages(read_parallel(folder), [ours(name)])
    return dict(zip((each.language for each in result.parallel.passages), result.costs[0], strict=True))


@pytest.mark.parametrize(("name", "english", "hindi"), [("gpt2", 1550, 13_353), ("o200k", 1524, 2395)])
def test_the_declaration_of_human_rights(name, english, hindi):
    costs = by_language(shared("udhr"), name)
    assert (costs["English"].tokens, costs["Hindi"].tokens) == (english, hindi)
    assert costs["Hindi"].ratio == hindi / english


@pytest.mark.parametrize(("name", "least"), [("gpt2", 0.95), ("cl100k", 0.95), ("o200k", 0.9)])
def test_the_built_in_passage_ranks_languages_as_the_declaration_does(name, least):
    own, theirs = by_language(None, name), by_language(shared("udhr"), name)
    assert own.keys() == theirs.keys()
    ranks = [np.argsort(np.argsort([costs[language].ratio for language in own])) for costs in (own, theirs)]
    assert np.corrcoef(ranks)[0, 1] > least


def test_gini_follows_its_definition_and_is_withheld_for_lost_text(tmp_path):
    result = measure_languages(read_parallel(), [BASELINES["bytes"](), ascii_wordpiece(tmp_path)])
    costs = np.array([cost.tokens for cost in result.costs[0]])
    gini = np.abs(costs[:, None] - costs).sum() / (2 * len(costs) ** 2 * costs.mean())
    assert result.ginis == [pytest.approx(gini), None]
    assert f"bytes {gini:.3f}" in result.inequality


def test_the_built_in_passage_says_what_it_is():
    parallel = read_parallel()
    assert len(parallel.passages) == 24
    assert {each.text.count("\n") for each in parallel.passages} == {3}
    result = measure_languages(parallel, [BASELINES["bytes"]()])
    assert "model-translated" in result.notes[0]
    assert "model-translated" in result.chart().x_title


def test_lossy_results_are_flagged(tmp_path):
    result = measure_languages(read_parallel(), [ascii_wordpiece(tmp_path), BASELINES["bytes"]()])
    chart, table = result.chart(), result.table()
    japanese = chart.categories.index("Japanese")
    assert chart.series[0].values[japanese] < 1
    assert [(series.flagged[0], series.flagged[japanese]) for series in chart.series] == [(0, 1), (0, 0)]
    assert [column.title for column in table.columns].count("Lost") == 1
    assert "loses content" in result.notes[0]


@pytest.mark.parametrize("name", ["hi.txt", "hin_Deva.dev", "news.hi", "HINDI.txt", "page.hi-IN.md"])
def test_names_of_files(name):
    assert language_of(Path(name)) == "Hindi"


def test_a_folder_as_people_save_it(tmp_path):
    (tmp_path / "English.txt").write_bytes("one\r\ntwo\r\n".encode("utf-16"))
    (tmp_path / "klingon.txt").write_text("wa'cha'wa'cha'a\n")
    (tmp_path / "README.md").write_text("About these files")
    (tmp_path / "empty.txt").touch()
    result = measure_languages(read_parallel(tmp_path), [BASELINES["bytes"]()])
    assert result.table().rows == [["English", 8, 1], ["klingon", 16, 2]]
    assert [note.split()[1] for note in result.notes] == ["README.md:", "empty.txt:", "has"]


def test_the_reference_is_never_guessed(tmp_path):
    (tmp_path / "de.txt").write_text("eins")
    with pytest.raises(ExplorerError, match="fewer than two"):
        read_parallel(tmp_path)
    (tmp_path / "fr.txt").write_text("un")
    with pytest.raises(ReferenceNeeded, match="No file is named for English"):
        read_parallel(tmp_path)
    for reference in ("fr", "French", "fr.txt", "fra"):
        assert read_parallel(tmp_path, reference=reference).passages[0].text == "un"
