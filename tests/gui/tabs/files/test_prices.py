import pytest

from explorer.gui.tabs.files.prices import parse_price


@pytest.mark.parametrize("text", ["0.075", "0,075", ".075", " $0.075 ", "0,075 €"])
def test_a_price_is_read_as_people_type_it(text):
    assert parse_price(text) == 0.075


@pytest.mark.parametrize("text", ["", ".", "1,500", "1,500.00", "-1", "nan", "1e9", "2.5 or 3"])
def test_nothing_else_is_taken_for_a_price(text):
    assert parse_price(text) is None
