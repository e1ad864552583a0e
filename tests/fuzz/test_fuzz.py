"""A few cases of each target. For many, see `__main__.py`."""

import pytest

from tests.fuzz import requests
from tests.fuzz.targets import TARGETS, attempt


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_input_works_or_is_refused_in_one_line(target, tmp_path):
    assert {attempt(target, seed, tmp_path) for seed in range(60)} == {True, False}


def teardown_module():
    for formatter in requests.formatters():
        formatter.close()
