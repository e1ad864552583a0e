import base64
import random

import pytest

from explorer.analysis.explain.machine_strings import base64_runs, hashes, urls, uuids


def found(finder, text):
    return [text.encode()[start:end].decode() for start, end in finder(text.encode())]


@pytest.mark.parametrize(
    ("finder", "before", "wanted", "after"),
    [
        (uuids, "req_", "123E4567-E89B-12D3-A456-426614174000", ".json"),
        (hashes, "commit ", "b4fbca5", "."),
        (hashes, r"one\n", "d3b07384d113edec49eaa6238ad5ff00", r"\n"),
        (hashes, "sha256:", "9f86d081884c7d659a2feaa0c55ad015", ""),
        (urls, "See ", "https://a.org/x?y=1&z=%20#top", "."),
        (urls, "[a](", "https://en.wikipedia.org/wiki/Byte_(unit)", ")"),
        (urls, '"', r"https:\/\/a.org\/b", r'\n"'),
        (urls, "见", "www.a.org/b", "的说明。"),
        (urls, "", "https://hi.wikipedia.org/wiki/भारत", "। देखें"),
        (base64_runs, "data:image/png;base64,", "AAAAAAAAAAAAAAAAAAAAAAAAAAA=", '"'),
        (base64_runs, "Bearer ", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0", " x"),
    ],
)
def test_a_string_is_found_without_what_surrounds_it(finder, before, wanted, after):
    assert found(finder, before + wanted + after) == [wanted]


@pytest.mark.parametrize(
    "text",
    [
        "defaced 20260501 1e100000 0b00101101 #ff00aa80 face2024 0x7fffffff",
        "getElementsByTagNameNS PyErr_SetFromWindowsErr src/main/java/com/Example/HttpClient2",
        "Donaudampfschifffahrtsgesellschaft MAX_NUMBER_OF_RETRIES_2 --------------------------",
    ],
)
def test_words_numbers_and_names_are_left_alone(text):
    assert [found(finder, text) for finder in (uuids, urls, hashes, base64_runs)] == [[]] * 4


def test_wrapped_base64_is_one_run():
    generator = random.Random(1)
    for size in range(60, 400, 7):
        wrapped = base64.encodebytes(generator.randbytes(size - size % 3 + 1)).decode().strip()
        assert found(base64_runs, f"Key:\n{wrapped}\nThanks") == [wrapped]
