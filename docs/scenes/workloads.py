"""The pictures of docs/workloads.md."""

import csv
import json
import random
import tempfile
from pathlib import Path

from explorer.analysis.compare.languages import read_parallel
from explorer.gui.widgets.fields import choose

_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _view(stage, tab, title, *vocabularies):
    view = stage.show(tab, "", *vocabularies).show_view(title)
    stage.settle()
    return view


def _sentences(language):
    return next(each for each in read_parallel().passages if each.language == language).text.splitlines()


def _count(stage, view, path):
    view.source.choose([path])
    stage.settle()


def files_tickets(stage):
    view, chance = _view(stage, "Files", "Documents", "o200k_base", "cl100k_base"), random.Random(0)
    sentences = {language: _sentences(language) for language in ("English", "Hindi")}
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "tickets.csv")).open("w", encoding="utf-8", newline="") as file:
            (writer := csv.writer(file)).writerow(["id", "language", "body"])
            for number, language in enumerate(chance.choices(list(sentences), [2, 1], k=5000)):
                body = chance.choices(sentences[language], k=1 + int(chance.expovariate(0.4)))
                writer.writerow([number, language, " ".join(body)])
        view.options.limit_field.setValue(512)
        _count(stage, view, path)
        choose(view.options.group, "language")
        view.columns.choose("body")
        stage.settle()
    for field, price in zip(view.summary.fields.values(), ("2.50", "2.00"), strict=True):
        field.setText(price)


def files_budget(stage):
    view = _view(stage, "Files", "Budget", "o200k_base")
    stage.workspace.remove(1)
    _count(stage, view, Path(__file__).resolve().parents[2] / "explorer")
    root = view.tree.topLevelItem(0)
    for row in map(root.child, range(root.childCount())):
        if row.node.name in ("gui", "formats"):
            view.tree.tick(row.node, False)


def files_chats(stage):
    view, chance = _view(stage, "Files", "Documents", _CHAT_MODEL), random.Random(0)
    stage.workspace.remove(1)
    sentences = _sentences("English")
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "train.jsonl")).open("w", encoding="utf-8") as file:
            for number in range(2000):
                roles = ["user", "assistant"] * (1 + int(chance.expovariate(0.5)))
                texts = (" ".join(chance.choices(sentences, k=chance.randint(1, 4))) for _ in roles)
                messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
                messages[-1]["content"] += "<|im_end|>" * (number % 700 == 11)
                print(json.dumps({"messages": messages}), file=file)
        view.options.limit_field.setValue(1024)
        _count(stage, view, path)


def languages(stage):
    _view(stage, "Compare", "Languages", "gpt2", "o200k_base")
