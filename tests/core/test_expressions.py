import pytest
import tiktoken
import tokenizers

from explorer.base.errors import ExplorerError
from explorer.core import expressions
from explorer.core.expressions import Dialect, Regex, is_local
from explorer.core.patterns import PATTERNS
from explorer.core.splitters import Behavior, Split
from tests.core.steps import pieces, run, texts

SHARED = [
    *PATTERNS.values(),
    r"\w+", r"[\w]+", r"\W+", r"[^\W\d]+", r"\s+", r"[^\s]+", r"\d+", r"\h+", r"\b\w", r"\B.", r".+", r"^.",
    r".$", r"\A..", r"..\z", r"\p{Ll}+", r"\P{L}+", r"\p{^Lu}+", r"\p{Han}+", r"\p{Cn}+",
    r"[\p{L}&&[^a-e]]+", r"[]a-]+", r"(?i)[a-k]+", r"(?i:i|'s)", r"a(?i)b|e", r"(?m).+", r"(?m)^.|.$",
    r"\d{2}+", r"\d{1,2}+\d", r"a\d{2}?", r"a\d{,2}", r"(?<=a).", r"(?<!a)b", r"(?>a+)b", r"(?<name>a|b)+",
    r"[\x{20000}-\x{3FFFF}]+", r"[\u0500-\u0560]|\p{L}+", r"\x41|\t|\.|\-", r" ?[^(\s|[.,!?…。，、।۔،])]+",
    r"a{|}", r"[\p{P}\$\+<=>\^~\|`]+",
]  # fmt: skip
EXTRA = ["a", "b", "A", "\n", "1", "23", " ", "'s", "K", "{", "}"]


def matches(regex, text):
    return pieces(run(text, Split(regex, Behavior.REMOVED, invert=True)))


@pytest.mark.parametrize("source", [*SHARED, r".\Z", r"a**", r"\s*", r"|a", r"(?=a)", r"^", r"$"])
def test_matches_are_those_of_oniguruma(source):
    step, reference = (
        Split(Regex(source)),
        tokenizers.pre_tokenizers.Split(tokenizers.Regex(source), "isolated"),
    )
    for text in texts(1, 100, EXTRA):
        assert pieces(run(text, step)) == [piece for piece, _ in reference.pre_tokenize_str(text)], ascii(
            text
        )


@pytest.mark.parametrize("source", [*SHARED, r"(?s).+", r"\pL+", r"\xe9|\u{1F600}", r"(?P<name>a)"])
def test_matches_are_those_of_tiktoken(source):
    samples = list(texts(2, 60, EXTRA))
    # With every stretch of every text a token, each match is one token.
    stretches = {t[a:b].encode() for t in samples for b in range(len(t) + 1) for a in range(b)}
    ranks = {token: rank for rank, token in enumerate(stretches | {bytes([b]) for b in range(256)})}
    reference = tiktoken.Encoding("test", pat_str=source, mergeable_ranks=ranks, special_tokens={})
    regex = Regex(source, Dialect.FANCY)
    for text in samples:
        expected = [
            token.decode() for token in reference.decode_tokens_bytes(reference.encode_ordinary(text))
        ]
        assert matches(regex, text) == expected, ascii(text)


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (r"a\Kb", r"\\K"), (r"(a)\1", r"\\1"), (r"\X", r"\\X"), ("(?x)a b", r"\(\?x\)"),
        ("[[:alpha:]]", r"\[:"), ("(?i)é", "outside ASCII"), ("(?i)ss", "ligature"),
        (r"(?i)\p{Lu}", "ignoring case"), ("(?~a)", r"\(\?~"), ("(a", "never closed"),
        ("a)", "closes nothing"), ("[a", "never closed"), ("a\\", "unfinished"), ("[z-a]", "backwards"),
        ("*a", "nothing to repeat"), (r"\p{Nonsense}", "not valid"), ("(" * 99, "too deeply"),
        (r"\p{Extended_Pictographic}", "property"), ("a{9999999}", "repetition count"),
        (r"\x{D800}", "D800"),
    ],
)  # fmt: skip
def test_what_cannot_be_matched_exactly_is_refused_by_name(source, named):
    with pytest.raises(ExplorerError, match=named):
        Regex(source)


def test_a_typing_mistake_is_shown_as_it_was_typed():
    with pytest.raises(ExplorerError) as error:
        Regex(r"(\w+")
    assert str(error.value) == r"The pattern /(\w+/ has a ( that is never closed. Close it, or write \(."


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(expressions, "SECONDS", 0.05)
    with pytest.raises(ExplorerError, match="takes too long"):
        matches(Regex(r"(?:a|aa)+(?=b)c|x"), "a" * 200)


def test_the_time_limit_holds_for_many_slow_matches_together(monkeypatch):
    monkeypatch.setattr(expressions, "SECONDS", 0.05)
    monkeypatch.setattr(expressions, "SECONDS_PER_BYTE", 0)
    with pytest.raises(ExplorerError, match="takes too long"):
        matches(Regex(r"(?:a|aa)+(?=b)c|x"), ("a" * 14 + "x") * 20_000)


def test_only_what_is_provably_local_says_so():
    assert all(map(is_local, ["▁", "ab", Regex(" {2,}"), Regex(r"\s+"), Regex(r"\p{N}"), Regex("[a-z]+")]))
    assert not any(
        map(is_local, ["``", "aba", *map(Regex, [r"\d{3}", r'"[^"]*"', "a|b", "^a", "a*", "(ab)+"])])
    )
