import random

import pytest

from explorer.base.errors import ExplorerError
from explorer.base.numbers import parse_count

READ = {"128k": 128_000, "128 K": 128_000, "1M": 10**6, "1.5m": 1_500_000, ".5k": 500, "128,000": 128_000}
READ |= {"1,28,000": 128_000, "32_000": 32_000, " 128 000 ": 128_000, "128Ki": 131_072, "1,024k": 1_024_000}


@pytest.mark.parametrize(("text", "count"), READ.items())
def test_numbers_as_people_write_them(text, count):
    assert parse_count(text) == count


@pytest.mark.parametrize(
    "text", ["", "k", ",", "-1", "1.5", "128.000", "1,5k", "1.0001k", "12 8", "1e6", "8x"]
)
def test_what_is_unclear_is_refused(text):
    with pytest.raises(ExplorerError, match="k is 1,000"):
        parse_count(text)


def test_every_spelling_of_a_number_reads_back():
    generator = random.Random(0)
    for count in (generator.randrange(10 ** generator.randrange(1, 20)) for _ in range(300)):
        spellings = str(count), f"{count:,}", f"{count // 1000}.{count % 1000:03}k"
        assert {parse_count(each) for each in spellings} == {count}
