"""Runs the worked examples in the docstrings of `explorer.reference`."""

import doctest
import importlib
import pkgutil

import pytest

from explorer import reference


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(reference.__path__)])
def test_every_module_has_examples_and_they_are_right(name):
    result = doctest.testmod(importlib.import_module(f"explorer.reference.{name}"))
    assert result.attempted and not result.failed
