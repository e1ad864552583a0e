"""Checks a folder's tokenizer.json against the other vocabulary files beside it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.core.characters import WHITE_SPACE
from explorer.core.notes import CountNote, noted
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats import sentencepiece_model, tekken
from explorer.formats.file_errors import MAX_MERGES, MAX_TOKENS, blaming
from explorer.formats.file_pair import HEADER
from explorer.formats.json_fields import Fields
from explorer.formats.read_options import ReadOptions
from explorer.formats.registry import TEKKEN
from explorer.formats.vocabulary_file import VocabularyFile


def reconciled(tokenizer: Tokenizer, document: Fields, folder: Path, options: ReadOptions) -> Tokenizer:
    """What the model's makers use, with a note if the files contradict each other."""
    if (path := folder / TEKKEN).is_file():
        try:
            with blaming(path):
                return _by_tekken(tokenizer, tekken.read(VocabularyFile.open(path), options))
        except ExplorerError as error:
            return noted(tokenizer, CountNote(f"tokenizer.json was not checked against {TEKKEN}. {error}"))
    for name, agrees in _CHECKS.items():
        try:
            differs = not agrees(VocabularyFile.open(folder / name), document)
        except (ExplorerError, OSError):  # it is missing or is no vocabulary, so it contradicts nothing
            continue
        if differs:
            note = f"{name} and tokenizer.json differ. tokenizer.json is used, as in transformers."
            return noted(tokenizer, CountNote(note))
    return tokenizer


def _by_tekken(converted: Tokenizer, original: Tokenizer) -> Tokenizer:
    """Mistral uses tekken.json. Its tokenizer.json is a conversion, at times a faulty one."""
    ours, theirs = converted.model.vocabulary, original.model.vocabulary
    ordinary = theirs.ids_of(Kind.NORMAL)
    if len(ours) < len(theirs) or any(ours.tokens[id] != theirs.tokens[id] for id in ordinary):
        note = f"tokenizer.json and {TEKKEN} hold different tokens. {TEKKEN} is used, as Mistral does."
        return noted(original, CountNote(note))
    if converted.splitters == original.splitters:
        return converted
    note = f"tokenizer.json and {TEKKEN} split text differently. {TEKKEN}'s split is used, as Mistral does."
    return noted(replace(converted, splitters=original.splitters), CountNote(note))


def _has_ids(document: Fields, ids: Iterable[tuple[str, object]]) -> bool:
    vocab = document.child("model").values["vocab"]
    added = {token["content"] for token in document.get("added_tokens", list, [])}
    return not isinstance(vocab, dict) or all(vocab.get(token) == id or token in added for token, id in ids)


def _vocab_txt(file: VocabularyFile, document: Fields) -> bool:
    ids = {line.rstrip(WHITE_SPACE): id for id, line in enumerate(file.lines(MAX_TOKENS))}
    return len(ids) < 5 or _has_ids(document, ids.items())  # a shorter one is a Git LFS pointer


def _merges_txt(file: VocabularyFile, document: Fields) -> bool:
    lines = [line for line in file.lines(MAX_MERGES) if not line.startswith(HEADER)]
    merges = document.child("model").get("merges", list, [])
    spelled = [merge if isinstance(merge, str) else " ".join(merge) for merge in merges]
    # transformers' older classes drop the last line of merges.txt, and the first even if it is a merge.
    return not file.head.startswith(HEADER.encode()) or spelled in (lines, lines[:-1])


def _sentencepiece(file: VocabularyFile, document: Fields) -> bool:
    """Conversions renumber the pieces and rename the first and the marked ones, but drop none."""
    if not sentencepiece_model.recognises(file, ReadOptions()):
        return True
    vocab = document.child("model").values["vocab"]
    spellings = vocab if isinstance(vocab, dict) else {entry[0] for entry in vocab}
    pieces = sentencepiece_model.parse(file.data).pieces
    sample = (pieces[id] for id in range(len(pieces) - 1, 3, -max(1, len(pieces) // 2000)))
    return all(p.text.decode(errors="replace") in spellings for p in sample if p.type == Kind.NORMAL)


_CHECKS: dict[str, Callable[[VocabularyFile, Fields], bool]] = {
    "vocab.json": lambda file, document: _has_ids(document, (file.json or {}).items()),
    "merges.txt": _merges_txt,
    "vocab.txt": _vocab_txt,
    **dict.fromkeys(("tokenizer.model", "spiece.model", "sentencepiece.bpe.model"), _sentencepiece),
}
