"""What every test gets: no display, a home folder of its own, and a check that it leaves no thread behind."""

import os
import threading

import pytest

from tests.vocabularies import SHARED

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TOKENIZER_EXPLORER_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_leaked_threads():
    """Only our own threads count: the reference libraries keep pools."""
    before = set(threading.enumerate())
    yield
    ours = [thread for thread in set(threading.enumerate()) - before if thread.name == "explorer-task"]
    for thread in ours:
        thread.join(2)
    assert not [thread for thread in ours if thread.is_alive()], "a window or a workspace was not closed"


def _forbid_skipping(report):
    """CI with the shared data has all that the tests need, so a skip there hides a fault."""
    if os.environ.get("CI") and SHARED.is_dir() and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI when {SHARED} is present: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skipping((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skipping((yield))
