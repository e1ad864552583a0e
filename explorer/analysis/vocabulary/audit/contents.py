"""What is in a vocabulary: its tokens by script, kind, length, number and variant."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.analysis.vocabulary.audit.groups import Breakdown, TokenGroup, bin_width, binned
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.analysis.vocabulary.token_classes import MIXED, NO_SCRIPT, OTHER, SCRIPTS, Content
from explorer.base.phrases import counted, percent, quoted
from explorer.base.progress import Progress, silent
from explorer.base.report import one_line
from explorer.core.baselines import BASELINE
from explorer.native.boundary import Ints, ints

BREAKDOWNS = ("Script", "Kind", "Length", "Numbers", "Variants")
NUMBERS_TRIED = 10_000
LONGEST = 100

_LENGTH_EDGES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 32)
_SEAM_BINS = 3  # on each side
_SEAM_CHANGE = 0.4  # the share of the tokens that change script across a seam
_SEAM_TOKENS = 200  # in a bin; with fewer, chance makes seams
_SCRIPTLESS = (OTHER, MIXED, NO_SCRIPT)
_SCRIPT_MEANINGS = {
    "Kana": "Tokens with hiragana or katakana, and perhaps Han characters too.",
    OTHER: "Tokens in a script that has no row of its own.",
    MIXED: "Tokens with letters of more than one script.",
    NO_SCRIPT: "Tokens with no whole letter: numbers, signs, white space, single bytes and special tokens.",
}


@dataclass(frozen=True, eq=False)
class Contents:
    table: VocabularyTable
    breakdowns: dict[str, Breakdown]  # by each of `BREAKDOWNS`
    seams: tuple[int, ...]  # ids at which the mix of scripts changes abruptly
    single_numbers: Ints  # those below `NUMBERS_TRIED`
    variants: int  # tokens that repeat another but for case or a space

    @property
    def longest(self) -> Ints:
        return self.breakdowns["Length"].groups[0].ids

    def as_json(self) -> dict[str, Any]:
        scripts, kinds, size = self.breakdowns["Script"], self.breakdowns["Kind"], len(self.table.vocabulary)
        by_id = {
            name: {group.title: binned(group.ids, size).tolist() for group in each.groups}
            for name, each in (("scripts", scripts), ("kinds", kinds))
        }
        return {
            "scripts": scripts.as_json(),
            "kinds": kinds.as_json(),
            "by_id": {"bin_width": bin_width(size), **by_id},
            "seams": list(self.seams),
            "single_token_numbers": self.single_numbers.tolist(),
            "variants": self.variants,
            "longest": self.longest.tolist(),
        }


def contents_of(table: VocabularyTable, progress: Progress = silent) -> Contents:
    """`table` is a table of tokens."""
    scripts = _by_script(table)
    seams = _seams(table, scripts)
    progress(0, 0)
    numbers = _single_numbers(table)
    variants, repeats = _by_variants(table)
    progress(0, 0)
    found = (
        Breakdown("Script", scripts, _script_summary(table, scripts, seams)),
        _by_kind(table),
        _by_length(table),
        Breakdown("Numbers", _by_number(table), _number_summary(numbers)),
        variants,
    )
    return Contents(table, {each.title: each for each in found}, seams, numbers, repeats)


def _of_kind(table: VocabularyTable, *contents: Content) -> Ints:
    return table.ids[np.isin(table.classes.contents[table.ids], contents)]


def _leaders(table: VocabularyTable, groups: list[TokenGroup]) -> str:
    """Such as "Latin 76%, Cyrillic 5%, Han 3%"."""
    leaders = sorted((group for group in groups if group.count), key=lambda group: -group.count)[:3]
    return ", ".join(f"{group.title} {percent(group.count, len(table))}" for group in leaders)


def _by_script(table: VocabularyTable) -> list[TokenGroup]:
    """The largest first, and then the three that are no one script."""
    scripts, groups = table.classes.scripts[table.ids], []
    for place in np.flatnonzero(np.bincount(scripts)).tolist():
        name = SCRIPTS[place]
        meaning = _SCRIPT_MEANINGS.get(name, f"Tokens whose letters are all {name}.")
        groups.append(TokenGroup(name, table.ids[scripts == place], meaning))
    return sorted(groups, key=lambda group: (group.title in _SCRIPTLESS, -group.count))


def script_order(breakdowns: Sequence[Breakdown]) -> list[str]:
    """The order of `_by_script`, for several vocabularies together."""
    totals = sum((Counter(each.as_json()) for each in breakdowns), Counter[str]())
    return sorted(totals, key=lambda name: (name in _SCRIPTLESS, -totals[name]))


def _seams(table: VocabularyTable, scripts: list[TokenGroup]) -> tuple[int, ...]:
    """The ids at which the mix of scripts jumps, as it does where a vocabulary was extended."""
    size = len(table.vocabulary)
    lettered = [binned(group.ids, size) for group in scripts if group.title != NO_SCRIPT]
    if len(lettered) < 2 or table.tokenizer.source == BASELINE:
        return ()
    counts = np.array(lettered)
    totals = counts.sum(axis=0)
    mixes, seams = counts / np.maximum(totals, 1), []
    for at in range(_SEAM_BINS, len(totals) - _SEAM_BINS + 1):
        before, after = mixes[:, at - _SEAM_BINS : at, None], mixes[:, None, at : at + _SEAM_BINS]
        change = np.abs(before - after).sum(axis=0).min() / 2  # the least between any two bins across it
        if change >= _SEAM_CHANGE and totals[at - _SEAM_BINS : at + _SEAM_BINS].min() >= _SEAM_TOKENS:
            seams.append(at * bin_width(size))
    return tuple(seam for seam in seams if seam - bin_width(size) not in seams)


def _script_summary(table: VocabularyTable, scripts: list[TokenGroup], seams: tuple[int, ...]) -> str:
    places = " and ".join(f"{seam:,}" for seam in seams)
    seam = f" The mix of scripts changes abruptly near id {places}." if seams else ""
    return (
        (_leaders(table, [each for each in scripts if each.title != NO_SCRIPT]) or "No letters") + "." + seam
    )


def _by_kind(table: VocabularyTable) -> Breakdown:
    order = (Content.WORDS, Content.CODE, Content.NUMBERS, Content.PUNCTUATION, Content.SPACE)
    kinds = dict.fromkeys([*order, *Content])
    groups = [TokenGroup(kind.label, _of_kind(table, kind), kind.meaning) for kind in kinds]
    return Breakdown("Kind", groups, (_leaders(table, groups) or "No tokens") + ".")


def _by_length(table: VocabularyTable) -> Breakdown:
    ids = table.ids[table.classes.contents[table.ids] != Content.SPECIAL]
    ids = ids[np.argsort(-table.plain.lengths[ids], kind="stable")]
    lengths, meaning = table.plain.lengths[ids], "Longest first, without markers and special tokens."
    groups = [TokenGroup(f"The {LONGEST} longest", ids[:LONGEST], meaning)]
    for low, high in pairwise(_LENGTH_EDGES):
        title = counted(high, "byte") if high == low + 1 else f"{low + 1} to {high} bytes"
        groups.append(TokenGroup(title, ids[(lengths > low) & (lengths <= high)], meaning))
    groups.append(TokenGroup(f"Over {_LENGTH_EDGES[-1]} bytes", ids[lengths > _LENGTH_EDGES[-1]], meaning))
    if not len(ids):
        return Breakdown("Length", groups, "No tokens.")
    longest = one_line(quoted(table.tokenizer.token_text(int(ids[0]))[:20] + "…" * int(lengths[0] > 20)))
    summary = f"A token has {lengths.mean():.1f} bytes on average. The longest has {lengths[0]:,}: {longest}."
    return Breakdown("Length", groups, summary)


def _single_numbers(table: VocabularyTable) -> Ints:
    """The numbers that are one token when encoded alone. A lone "▁" before it does not count."""
    tokenizer = table.tokenizer
    if tokenizer.model.grows:
        return ints([])  # it would learn each number by being asked
    batch = replace(tokenizer, sampling=None).encode_batch(map(str, range(NUMBERS_TRIED)))
    texts, owners = table.forms.texts.each, np.repeat(np.arange(NUMBERS_TRIED), batch.counts)
    tokens = zip(owners.tolist(), batch.ids.tolist(), strict=True)
    return ints([number for number, id in tokens if texts[id].strip() == str(number)])


def _number_summary(numbers: Ints) -> str:
    if not len(numbers):
        return "No number is a single token."
    run = int(np.count_nonzero(numbers == np.arange(len(numbers))))
    if run == len(numbers):
        return f"Every number from 0 to {run - 1:,} is a single token, and no other below {NUMBERS_TRIED:,}."
    rest = f"{len(numbers) - run:,}{' more' * bool(run)} below {NUMBERS_TRIED:,}"
    if run < 2:
        return f"{len(numbers):,} of the numbers below {NUMBERS_TRIED:,} are single tokens."
    return f"Every number from 0 to {run - 1:,} is a single token, and so are {rest}."


def _by_number(table: VocabularyTable) -> list[TokenGroup]:
    texts, ids = table.forms.texts.each, _of_kind(table, Content.NUMBERS).tolist()
    titles = ["0 to 9", "10 to 99", "100 to 999", "1,000 to 9,999", "10,000 and up"]
    members: dict[str, list[int]] = {title: [] for title in [*titles, "Leading zeros", "Other numbers"]}
    for id in sorted(ids, key=lambda id: (len(texts[id].strip(" ")), texts[id].strip(" "))):
        digits = texts[id].strip(" ")
        if not (digits.isascii() and digits.isdigit()):
            members["Other numbers"].append(id)
        else:
            padded = len(digits) > 1 and digits[0] == "0"
            members["Leading zeros" if padded else titles[min(len(digits), len(titles)) - 1]].append(id)
    meanings = {
        "Leading zeros": "Digits that begin with 0, as in 007 or the end of 1,000.",
        "Other numbers": "Digits of other scripts, fractions, and digits joined to a sign.",
    }
    usual = "In order of value. A number has two tokens if there is one with a space and one without."
    return [TokenGroup(title, ints(ids), meanings.get(title, usual)) for title, ids in members.items()]


def _by_variants(table: VocabularyTable) -> tuple[Breakdown, int]:
    """The breakdown, and how many tokens would go if each word kept one form."""
    texts, ids = table.forms.texts.each, _of_kind(table, Content.WORDS, Content.CODE)
    bare = [texts[id].strip(" ") for id in ids.tolist()]
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(text.lower(), len(numbers)) for text in bare], np.int64)
    forms = np.bincount(words)[words]
    order = np.lexsort((words, -forms))
    ids, forms = ids[order], np.minimum(forms[order], 5)
    meaning = "The forms of a word differ only in case, or in a space or marker. Each word's are together."
    groups = [TokenGroup("One of 5 or more forms", ids[forms == 5], meaning)]
    groups += [TokenGroup(f"One of {count} forms", ids[forms == count], meaning) for count in (4, 3, 2)]
    groups.append(TokenGroup("A word's only form", ids[forms == 1], "No other token spells these words."))
    repeats, by_space = len(bare) - len(numbers), len(bare) - len(set(bare))
    summary = "No token repeats another but for case or a space."
    if repeats:
        summary = (
            f"{counted(repeats, 'token')} ({percent(repeats, len(table))}) repeat another: "
            f"{by_space:,} but for a space or marker, and {repeats - by_space:,} but for case."
        )
    return Breakdown("Variants", groups, summary), repeats
