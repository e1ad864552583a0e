"""minbpe's .model: a version, a split pattern, the special tokens, and each merge as two ids on a line."""

import re

from explorer.core.added import AddedToken, AddedTokens
from explorer.core.expressions import Dialect, Regex
from explorer.core.models import BPE
from explorer.core.patterns import Scan
from explorer.core.splitters import Behavior, split_on
from explorer.core.stream import Step
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Merges, Vocabulary
from explorer.formats.file_errors import (
    MAX_ADDED_TOKENS,
    MAX_FILE_BYTES,
    MAX_TOKEN_BYTES,
    MAX_TOKENS,
    check_limit,
    cut_short,
    damaged,
    quoted,
    unsupported,
)
from explorer.formats.read_options import ReadOptions
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "minbpe model"
_NUMBER = "([0-9]{1,9})"
_COUNT, _SPECIAL, _MERGE = (
    re.compile(rf"\s*{line}\s*") for line in (_NUMBER, rf"(\S.*) {_NUMBER}", rf"{_NUMBER}\s+{_NUMBER}")
)
# minbpe's two patterns are other spellings of ones that have a scanner.
_SCANNERS = {
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+": "gpt2",
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]"
    r"|\s+(?!\S)|\s+": "llama3",
}


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    return file.head.startswith(b"minbpe v")


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    lines = file.lines(MAX_TOKENS)
    if lines[0].strip() != "minbpe v1":
        raise unsupported(f"the format {quoted(lines[0])}")

    def parts(index: int, form: re.Pattern[str], what: str) -> tuple[str, ...]:
        if index >= len(lines):
            raise cut_short(f"before {what}")
        if not (match := form.fullmatch(lines[index])):
            raise damaged(f"line {index + 1:,}, {quoted(lines[index])}, is not {what}")
        return match.groups()

    count = int(parts(2, _COUNT, "the number of special tokens")[0])
    check_limit(count, MAX_ADDED_TOKENS, "special tokens")
    specials = [parts(index, _SPECIAL, "a special token and its id") for index in range(3, 3 + count)]
    tokens, rows, size = [bytes([byte]) for byte in range(256)], [], 0
    for index in range(3 + count, len(lines)):
        left, right = map(int, parts(index, _MERGE, "a merge of two ids"))
        if max(left, right) >= len(tokens):
            raise damaged(f"line {index + 1:,} merges the id {max(left, right):,} before it is made")
        rows.append((left, right, len(tokens)))
        tokens.append(tokens[left] + tokens[right])
        # Each line can double a token, so a tiny file could fill the memory.
        check_limit(len(tokens[-1]), MAX_TOKEN_BYTES, "bytes in one token")
        check_limit(size := size + len(tokens[-1]), MAX_FILE_BYTES, "bytes in its tokens")
    added = tuple(AddedToken(int(id), content) for content, id in specials)
    for token in added:
        check_limit(token.id + 1, MAX_TOKENS, "ids")
        if token.id < len(tokens):
            raise damaged(f"the special token {quoted(token.content)} has an ordinary token's id, {token.id}")
    return Tokenizer(
        options.name or file.default_name,
        BPE(Vocabulary.of(tokens), Merges.of(rows)),
        added=AddedTokens(added),
        splitters=_splitters(lines[1]),
        source=file.source(FORMAT),
    )


def _splitters(pattern: str) -> tuple[Step, ...]:
    """minbpe's BasicTokenizer saves no pattern, and does not split."""
    if pattern in _SCANNERS:
        return (Scan(_SCANNERS[pattern]),)
    return (split_on(Regex(pattern, Dialect.FANCY), Behavior.REMOVED, invert=True),) if pattern else ()
