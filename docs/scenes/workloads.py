"""The pictures of docs/workloads.md."""

import csv
import tempfile
from contextlib import chdir
from pathlib import Path

from explorer.analysis.compare.languages import read_parallel


def _view(stage, tab, title, *vocabularies):
    view = stage.show(tab, "", *vocabularies)
    view = view.show_view(title) if title else view
    stage.settle()
    return view


def corpus(stage):
    view = _view(stage, "Files", "", "gpt2", "o200k_base")
    rows = [(each.language, line) for each in read_parallel().passages for line in each.text.splitlines()]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        with Path("tickets.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("language", "text"), *rows])
        view.options.limit_field.setValue(128)
        view.options.price.field.setText("2.50")
        view.set_paths([Path("tickets.csv")])
        stage.settle()


def languages(stage):
    _view(stage, "Compare", "Languages", "gpt2", "o200k_base")
