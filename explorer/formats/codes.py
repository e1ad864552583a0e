"""subword-nmt's codes: one merge a line, over characters, with </w> at the end of each word."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import cast

from explorer.base.errors import ExplorerError
from explorer.core.decoders import SuffixDecoder
from explorer.core.models import BPE
from explorer.core.splitters import SubwordNmtSplit
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats import tables
from explorer.formats.export_checks import Unfaithful, is_well_ordered, require
from explorer.formats.file_errors import MAX_MERGES, damaged, quoted, unsupported
from explorer.formats.read_options import ReadOptions
from explorer.formats.registry import vocab_name
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "subword-nmt codes"
END = "</w>"
_HEADER = "#version:"
_VERSIONS = {"0.1": 1, "0.2": 2}
_FIRST_LINE = re.compile(r"#version:|[^ \r\n] (?:[^ \r\n]|[^ \r\n]?</w>)(?: \d+)? *(?:[\r\n]|\Z)")
_NOTE = (
    "Codes have no ids and no alphabet: these ids are this program's own, and a character that is in no "
    "merge counts as one unknown token, where subword-nmt would pass it through as one unit."
)


def lists_merges(file: VocabularyFile) -> bool:
    return bool(_FIRST_LINE.match(file.head.decode(errors="replace")))


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    """GPT-2's merges.txt looks the same, but has its own name or spells a space as Ġ."""
    if not lists_merges(file) or vocab_name(file.path.name):
        return False
    return END.encode() in file.data or "Ġ".encode() not in file.data


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    lines = file.lines(MAX_MERGES)
    version, first = 1, 1
    if lines[0].startswith(_HEADER):
        stated = re.sub(r"(\.0+)+$", "", lines.pop(0).split()[-1].removeprefix(_HEADER))
        if stated not in _VERSIONS:
            raise unsupported(f"version {quoted(stated)} of subword-nmt's codes")
        version, first = _VERSIONS[stated], 2
    pairs = []
    for number, line in enumerate(lines, first):
        halves = line.strip(" ").split(" ")
        if len(halves) == 3 and halves[2].isdigit():
            raise unsupported("fastBPE's format, with a count after each merge,")
        if len(halves) != 2:
            raise damaged(f"line {number:,}, {quoted(line)}, is not two symbols with a space between")
        pairs.append((halves[0], halves[1]))
    tokenizer = from_pairs(options.name or file.default_name, pairs, version=version)
    return replace(tokenizer, source=file.source(f"{FORMAT} 0.{version}"))


def from_pairs(
    name: str, pairs: Sequence[tuple[str, str]], *, version: int = 2, alphabet: str = ""
) -> Tokenizer:
    """Ids run: <unk>, the characters, their word-final forms, then each merge's result.

    In version 2 "low" starts as l, o, w</w>; in version 1 as l, o, w, </w>. `alphabet` adds characters.
    """
    characters = sorted(set(alphabet).union(*(left + right.removesuffix(END) for left, right in pairs)))
    finals = [character + END for character in characters]
    made = [left + right for left, right in pairs]
    if version == 1:  # any unit can end a word, whether or not a merge joins it to the mark
        made += [END, *(unit + END for unit in made if not unit.endswith(END))]
    # A half that no line makes never occurs, and subword-nmt lets it be.
    spellings = list(dict.fromkeys([*characters, *finals, *made, *(half for pair in pairs for half in pair)]))
    ids = {spelling: id for id, spelling in enumerate(spellings, 1)}
    vocabulary = tables.vocabulary_of(["<unk>", *spellings], [Kind.UNKNOWN] + [Kind.NORMAL] * len(spellings))
    merges = tables.first_of_each_pair(tables.merges_of([list(pair) for pair in pairs], ids, vocabulary))
    model = BPE(
        vocabulary,
        merges,
        byte_level=False,
        unknown=0,
        suffix=END.encode(),
        suffix_apart=version == 1,
        all_occurrences=True,
    )
    return Tokenizer(
        name, model, splitters=(SubwordNmtSplit(),), decoders=(SuffixDecoder(END),), notes=(_NOTE,)
    )


def segment(tokenizer: Tokenizer, text: str) -> str:
    """The text as subword-nmt's apply-bpe writes it: "lowest" becomes "low@@ est"."""
    if tokenizer.splitters != (SubwordNmtSplit(),):
        raise ExplorerError(
            f"{tokenizer.label} does not split words as subword-nmt does, so @@ cannot mark its tokens. "
            "Use a file of codes."
        )
    encoding = tokenizer.encode(text)
    data = encoding.data
    spans = list(zip(encoding.starts.tolist(), encoding.ends.tolist(), strict=True))
    if not spans:
        return text
    parts = [data[: spans[0][1]]]
    for (_, end), (start, next_end) in pairwise(spans):
        gap = data[end:start]
        if not gap.strip(b" "):
            gap = b" " if gap else b"@@ "
        parts += gap, data[start:next_end]
    return b"".join([*parts, data[spans[-1][1] :]]).decode()


def render(tokenizer: Tokenizer) -> list[bytes]:
    model = cast(BPE, tokenizer.model)
    if model.algorithm != "Character-level BPE" or model.suffix != END.encode() or model.prefix:
        raise Unfaithful(f"codes hold only character-level BPE with {END}, and this is {model.algorithm}")
    require(not tokenizer.normalizers, "codes cannot store a normalizer")
    require(tokenizer.splitters == (SubwordNmtSplit(),), "subword-nmt splits at spaces and line ends alone")
    require(not tokenizer.added.tokens, "codes cannot store special or added tokens")
    require(
        not (model.whole_piece or model.byte_fallback or model.fuse_unknown) and model.unknown is not None,
        "subword-nmt keeps each character that is in no merge as one unit, and this vocabulary does not",
    )
    merges = model.merges
    require(len(merges), "subword-nmt cannot read codes without a merge")
    require(
        model.all_occurrences
        or (
            is_well_ordered(merges, len(model.vocabulary))
            and len(tables.first_of_each_pair(merges)) == len(merges)
        ),
        "subword-nmt would apply these merges in another order",
    )
    spellings = tables.spellings_of(model.vocabulary, byte_level=False)
    lines = [f"{spellings[merge.left]} {spellings[merge.right]}" for merge in merges]
    for line in lines:
        require(
            line.count(" ") == 1 and "\n" not in line and "\r" not in line,
            f"the merge {quoted(line)} holds a space or a line end, which a line of codes cannot",
        )
    header = f"{_HEADER} 0.{1 if model.suffix_apart else 2}"
    return ["\n".join([header, *lines, ""]).encode()]
