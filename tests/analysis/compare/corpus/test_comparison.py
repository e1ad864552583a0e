"""`explorer.compare`: groups, costs and chats, judged by encoding each document by itself."""

import doctest
import gzip
import json
import pickle
import random

import pytest

import explorer
from explorer.analysis.chat import sandbox
from explorer.analysis.chat.formatter import NoTemplate
from explorer.analysis.compare.corpus import costs, part_figures, tables, words
from explorer.analysis.compare.corpus.comparison import Comparison
from explorer.analysis.compare.corpus.measure import measure
from explorer.analysis.compare.corpus.tally import MeasureOptions
from explorer.analysis.compare.languages import read_parallel
from explorer.base.errors import ExplorerError
from explorer.cli import main
from explorer.corpus import source
from explorer.corpus.documents import read_chat, read_document
from explorer.corpus.running import merged, run_parts
from explorer.corpus.source import Corpus
from tests.analysis.compare.small_vocabularies import ascii_wordpiece
from tests.corpus.samples import small_batches, write_jsonl, write_parquet

BOTH = ["builtin-english", "builtin-multilingual"]
TEMPLATE = (
    "{% for m in messages %}{% if m.role == 'critic' %}{{ raise_exception('No critics') }}{% endif %}"
    "<{{ m.role }}>{{ m.content }}<|endoftext|>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)


def posts(count):
    choose, passages = random.Random(0), read_parallel().passages[:6]
    return [
        {"text": " ".join(choose.choices(passages[n].text.split(), k=choose.randint(1, 9))), "lang": f"l{n}"}
        for n in (choose.randrange(6) for _ in range(count))
    ]


def chats(count):
    roles = ["user", "assistant"] * 2
    return [
        {"messages": [{"role": role, "content": row["text"]} for role in roles[: 1 + n % 4]]}
        for n, row in enumerate(posts(count))
    ]


@pytest.mark.parametrize("write", [write_jsonl, write_parquet])
def test_each_group_has_the_totals_of_its_documents(tmp_path, monkeypatch, write):
    small_batches(monkeypatch, 500, 3000)
    rows = [*posts(300), {"text": "no group", "lang": None}, {"text": "padded", "lang": " l1 "}]
    path = write(tmp_path / f"a.{write.__name__.removeprefix('write_')}", rows)
    found = explorer.compare(BOTH, path, column="text", by="LANG", limit=20, price=[1, 2])
    assert len(found.groups) == 7
    for group in found.groups:
        own = [row["text"] for row in rows if (row["lang"] and row["lang"].strip()) == group["group"]]
        lengths = [[len(tokenizer.encode(text)) for text in own] for tokenizer in map(explorer.load, BOTH)]
        assert (group["documents"], group["bytes"]) == (len(own), len("".join(own).encode()))
        for result, each, price in zip(group["results"], lengths, (1, 2), strict=True):
            assert (result["tokens"], result["over_limit"]) == (sum(each), sum(n > 20 for n in each))
            assert result["cost_per_1000_documents"] == pytest.approx(sum(each) / len(own) * price / 1000)
        english, multilingual = map(sum, lengths)
        assert (BOTH[0] in group["winners"]) == (english <= multilingual)
        assert (BOTH[0] in group["cheapest"]) == (english <= 2 * multilingual)


def test_a_vocabulary_wins_only_the_groups_whose_text_it_keeps(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"t": "a b c", "g": "en"}] * 2 + [{"t": "すべての人間", "g": "ja"}])
    found = explorer.compare([ascii_wordpiece(tmp_path), "bytes"], tmp_path / "a.jsonl", column="t", by="g")
    lossy = found.results[0]["vocabulary"]
    assert [group["winners"] for group in found.groups] == [[lossy], ["bytes"]]
    assert found.winners == ["bytes"]
    table = tables.groups(found.measured)
    assert table.best == {(0, 2), (1, 3)}
    assert [row[-1] for row in table.rows] == ["", lossy]


def test_files_and_folders_are_named_from_the_folder_that_they_share(tmp_path):
    for name, count in {"hi/a.txt": 3, "hi/b.txt": 2, "hu/a.txt": 1}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x" * count)

    def totals(by):
        groups = explorer.compare("bytes", tmp_path, by=by).groups
        return {each["group"]: each["results"][0]["tokens"] for each in groups}

    assert totals("folder") == {"hi": 5, "hu": 1}
    assert totals("file") == {"hi/a.txt": 3, "hi/b.txt": 2, "hu/a.txt": 1}


def test_values_that_look_the_same_are_one_group_and_near_misses_are_named(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"t": "x", "g": each} for each in ("é", "e\u0301", "É")])
    found = explorer.compare("bytes", path, column="t", by="g")
    assert [(each["group"], each["documents"]) for each in found.groups] == [("é", 2), ("É", 1)]
    assert found.measured.notes[0].endswith("kept apart, such as 'é' and 'É'.")


def test_too_many_groups_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(part_figures, "MAX_GROUPS", 5)
    with pytest.raises(ExplorerError, match="'lang' has more than 5 different values"):
        explorer.compare("bytes", write_jsonl(tmp_path / "a.jsonl", posts(99)), column="text", by="lang")


@pytest.mark.parametrize(
    ("price", "cheapest", "marked"),
    [
        (None, [], (0, "Tokens")),
        (2, ["whitespace"], (0, "Tokens")),
        ([9, 1], ["bytes"], (1, "Cost")),
        ([None, 1], [], (0, "Tokens")),
    ],
)
def test_the_winner_is_marked_where_it_wins(price, cheapest, marked):
    found = explorer.compare(["whitespace", "bytes"], texts=["low lower\n", "a"], price=price)
    assert [each["tokens"] for each in found.results] == [3, 11]
    assert (found.winners, found.cheapest) == (["whitespace"], cheapest)
    summary = found.tables()[0]
    assert [(row, summary.columns[column].title) for row, column in summary.best] == [marked]


@pytest.mark.parametrize("module", [costs, source])
def test_the_examples(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted and not outcome.failed


def test_the_figures_do_not_depend_on_how_the_work_is_shared(tmp_path, monkeypatch):
    small_batches(monkeypatch, 2000, 6000)
    monkeypatch.setattr(words, "MAX_TRACKED", 200)
    rows = posts(900)
    packed = gzip.compress(write_jsonl(tmp_path / "a.jsonl", rows).read_bytes())
    (tmp_path / "b.jsonl.gz").write_bytes(packed)
    write_parquet(tmp_path / "c.parquet", rows, row_group_size=200)
    given = Corpus((tmp_path,), "text", "lang", group="lang"), [*map(explorer.load, BOTH)], MeasureOptions(9)

    def shuffled(work, parts, progress):
        done = {}
        for part in random.Random(0).sample(parts, len(parts)):
            done[part.index] = pickle.dumps(merged(run_parts(work, [part], threads=1)))
        return (pickle.loads(done[part.index]) for part in parts)

    expected = Comparison(measure(*given, run=shuffled)).as_json()
    assert not expected["results"][0]["occurrences_exact"]
    for threads in 1, 3:
        found = measure(*given, run=lambda *work, threads=threads: run_parts(*work, threads=threads))
        assert Comparison(found).as_json() == expected


def test_chats_measure_as_each_does_alone_in_one_process(tmp_path, monkeypatch):
    small_batches(monkeypatch, 3000, 6000)
    rows, tokenizer = chats(80), explorer.load("builtin-english")
    rows[41]["messages"][0]["content"] += "<|endoftext|>"
    refused = {"messages": [{"role": "critic", "content": "No"}]}
    path, started, start = write_jsonl(tmp_path / "a.jsonl", [*rows, refused]), [], sandbox.Sandbox.__init__
    monkeypatch.setattr(sandbox.Sandbox, "__init__", lambda *given: started.append(0) or start(*given))
    found = explorer.compare(tokenizer, path, template=TEMPLATE, limit=200, threads=3)
    assert len(started) == 1

    result, (figures,) = found.measured, found.results
    alone = {at: explorer.chat(tokenizer, rows[at], TEMPLATE) for at in (0, 1, 41)}
    assert [result.totals[0].lengths[at] for at in alone] == [len(each.ids) for each in alone.values()]
    texts = [
        "".join(f"<{each['role']}>{each['content']}<|endoftext|>" for each in row["messages"])
        + "<assistant>" * (len(row["messages"]) % 2)
        for row in rows
    ]
    encodings = list(map(tokenizer.encode, texts))
    over = [at for at, each in enumerate(encodings) if len(each) > 200]
    assert over and result.totals[0].lengths.tolist() == list(map(len, encodings))
    assert result.totals[0].bytes_cut == sum(
        len(encodings[at].data) - encodings[at].starts[200] for at in over
    )
    assert (figures["chats"]["over_limit"], figures["chats"]["failing"]) == (len(over), 1)
    assert [each["line"] - 1 for each in found.flagged] == sorted({*over, 41})
    assert "special_in_message" in result.problems(41)[0]
    assert found.headline.endswith(f"need a look: {len(over)} over 200 tokens, 1 failing a check")
    assert [(each.line, "No critics" in each.reason) for each in result.ledger.listed] == [(81, True)]
    for at in result.flagged[[0, -1]]:
        assert read_chat(result.corpus, *result.places[at]) == rows[at]


def test_a_chat_with_no_final_reply_is_a_fault_only_among_training_examples(tmp_path):
    asked, answered = chats(2)

    def compared(*rows):
        return explorer.compare("builtin-english", write_jsonl(tmp_path / "a.jsonl", rows), template=TEMPLATE)

    (flagged,) = compared(answered, asked, answered).flagged
    assert (flagged["line"], flagged["problems"]) == (2, [["no_final_reply"]])
    requests = compared(asked, asked, answered)
    assert not requests.flagged and "taken as requests, as 2 of 3" in " ".join(requests.measured.notes)


def test_the_share_trained_is_that_of_the_assistant_mask(tmp_path):
    (row,), tokenizer = chats(4)[3:], explorer.load("builtin-english")
    alone = explorer.chat(tokenizer, row, TEMPLATE)
    found = explorer.compare(tokenizer, write_parquet(tmp_path / "a.parquet", [row] * 3), template=TEMPLATE)
    assert 0 < found.results[0]["chats"]["share_trained"] == alone.trained_tokens / len(alone.ids) < 1
    assert found.headline == "All 3 chats pass the checks"
    with pytest.raises(NoTemplate):
        explorer.compare(tokenizer, tmp_path / "a.parquet")


@pytest.mark.parametrize(
    "chosen", [{"by": "Lang"}, {"label": "lang"}, {"by": "lang.code"}, {"column": ["messages", "lang"]}]
)
def test_a_column_that_was_chosen_is_not_called_unapplied(tmp_path, chosen):
    values = [{"code": each} if "." in chosen.get("by", "") else each for each in ["en", "hi"] * 5]
    rows = [{**row, "lang": lang, "source": "web"} for row, lang in zip(chats(10), values, strict=True)]
    found = explorer.compare("bytes", write_jsonl(tmp_path / "a.jsonl", rows), template=TEMPLATE, **chosen)
    (note,) = (each for each in found.measured.notes if each.startswith("Not applied"))
    assert note.endswith(': "source" (10 chats).')


def test_grouping_by_a_key_that_the_template_reads_does_not_change_the_count(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{**chats(2)[1], "reasoning_effort": "high"}])
    found = explorer.compare("bytes", path, template="{{ reasoning_effort }}", by="reasoning_effort")
    assert [(each["group"], each["results"][0]["tokens"]) for each in found.groups] == [("high", 4)]


@pytest.mark.parametrize(
    ("option", "words"), [("parse_special", "not read as text"), ("add_special", "no start")]
)
def test_an_option_for_texts_is_named_as_not_applied_to_chats(tmp_path, option, words):
    path, chosen = write_jsonl(tmp_path / "a.jsonl", chats(2)), {option: option == "add_special"}
    assert words in explorer.compare("bytes", path, template=TEMPLATE, **chosen).measured.notes[-1]


def test_no_column_of_chats_is_passed_over_in_silence(tmp_path):
    turns = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]
    sharegpt = write_jsonl(tmp_path / "a.jsonl", [{"id": "x1", "conversations": turns}])
    assert explorer.compare("builtin-english", sharegpt, template=TEMPLATE).measured.chats == 1
    titled = write_jsonl(tmp_path / "b.jsonl", [{"title": "x1", "conversations": turns}])
    assert (
        "'conversations' holds chats, and was not read" in explorer.compare("bytes", titled).measured.notes[0]
    )
    (tmp_path / "c.csv").write_text(f'messages\n"{turns}"\n')
    assert "Chats in strings" in " ".join(explorer.compare("bytes", tmp_path / "c.csv").measured.notes)


def test_every_document_of_a_divided_file_can_be_read_again(tmp_path, monkeypatch):
    small_batches(monkeypatch, 500, 1000)
    rows = posts(40)
    result = explorer.compare("bytes", write_jsonl(tmp_path / "a.jsonl", rows), column="text").measured
    assert [read_document(result.corpus, *result.places[at]) for at in range(40)] == [r["text"] for r in rows]


def test_the_function_gives_what_the_command_prints(tmp_path, capsys):
    path = write_jsonl(tmp_path / "a.jsonl", [*posts(30), {"text": "<b>$5</b>", "lang": "<i>"}])
    found = explorer.compare(BOTH, [path], column="text", by="lang", price=2.5, limit=9)
    line = ["compare", "-v", BOTH[0], "-v", BOTH[1], str(path), "--column", "text", "--by", "lang"]
    assert main([*line, "--price", "2.5", "--limit", "9", "--json", "--html", str(tmp_path / "a.html")]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(found.as_json()))
    for html in (tmp_path / "a.html").read_text("utf-8"), found._repr_html_():
        assert found.headline in html and "&lt;i&gt;" in html and "<i>" not in html


def test_the_terminal_marks_the_winners_and_says_when_a_list_is_cut(tmp_path, capsys):
    path = write_jsonl(tmp_path / "a.jsonl", [{"t": "low er", "g": f"g{n:02}"} for n in range(60)])
    assert main(f"compare -v bytes -v whitespace --column t --by g --price 2 -- {path}".split(" ", 12)) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    at = lines.index("Groups (the first 50 of 60)")
    assert lines[at + 1].endswith("Bytes: Per 1,000 documents Whitespace: Per 1,000 documents")
    assert lines[at + 2] == "g00 1 6 ✓ 2 0.01200 0.00400"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"price": "2.50"}, "must be a number"),
        ({"price": [1, 2, 3]}, "There are 3 prices"),
        ({"price": float("nan")}, "not a price"),
        ({"limit": "128k"}, "limit must be int"),
        ({"limit": 0}, "at least 1"),
        ({"by": "lang"}, "texts has none"),
        ({"texts": None}, "nothing to count"),
    ],
)
def test_a_wrong_argument_is_named(options, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.compare(["bytes", "whitespace"], **{"texts": ["a"], **options})
