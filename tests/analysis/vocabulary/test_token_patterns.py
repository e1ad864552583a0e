import random

import pytest
import regex

from explorer.analysis.vocabulary import token_patterns
from explorer.analysis.vocabulary.table import Query, VocabularyTable
from explorer.analysis.vocabulary.token_patterns import BadPattern, PatternSearch
from explorer.base.errors import Cancelled
from tests.analysis.small_vocabularies import small

TEXTS = [
    "",
    "a",
    "a\n",
    "\n\n",
    " Ab",
    "aaaa",
    "é",
    "किताब",
    "१२",
    "12",
    "a_b",
    "\u00a0",
    "$",
    "a.b",
    "雨 x",
    "]",
]
ATOMS = r"a b . \w \W \d \D \s \S [\w.] [^\s] [\W\d] [^a] [$] \$ \p{Han} \p{Lu} \b ^ $ (a|é) (.)\1 (?=a) []a]"
ATOMS += r" \u00e9 [\u0915-\u0939] (?:ab{e<=1})"


def test_both_engines_read_a_pattern_as_the_regex_library_does():
    rng, search = random.Random(0), PatternSearch(TEXTS)
    for _ in range(400):
        atoms = rng.choices(ATOMS.split(), k=rng.randint(1, 3))
        repeats = [
            rng.choice(["", "", "+", "?", "{2}", "{,1}"]) * (atom not in "^$\\b(?=a)") for atom in atoms
        ]
        pattern = "".join(map(str.__add__, atoms, repeats))
        strict = "".join(
            r"\Z" if atom == "$" else atom + each for atom, each in zip(atoms, repeats, strict=True)
        )
        assert search.matches(pattern).tolist() == [bool(regex.search(strict, t)) for t in TEXTS], pattern


def test_nested_repeats_take_linear_time():
    assert PatternSearch(["a" * 5000 + "b", "aa"]).matches("^(a|aa)+$").tolist() == [False, True]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[a", "Not a regular expression"),
        ("(" * 900, "Not a regular expression"),
        ("a" * 1001, "over 1,000 characters"),
        ("((a{1000}){1000}){1000}", "repeats too much"),
        (r"^(a|aa)+\1$", "takes too long"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause, monkeypatch):
    monkeypatch.setattr(token_patterns, "_SECONDS_A_TOKEN", 0.05)
    with pytest.raises(BadPattern, match=cause):
        PatternSearch(["a" * 200 + "b"]).matches(pattern)


def test_the_slow_engine_can_be_cancelled():
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        PatternSearch(TEXTS).matches(r"(.)\1", cancel)


@pytest.mark.parametrize(
    ("name", "pattern", "found"),
    [("unigram", "^ the$", ["▁the"]), ("unigram", "^▁the$", ["▁the"]), ("wordpiece", "^##z$", ["##z"])],
)
def test_a_pattern_sees_markers_only_if_it_names_one(name, pattern, found):
    table = VocabularyTable.of(small(name))
    rows = table.select(Query(pattern, regex=True), table.uses(small(name).encode("").ids))
    assert [small(name).token_text(id) for id in table.ids[rows]] == found
