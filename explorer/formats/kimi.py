"""Kimi's tiktoken.model: a rank file, with the pattern and the special tokens of Moonshot's own class."""

from explorer.core.added import AddedToken, AddedTokens
from explorer.core.models import BPE
from explorer.core.notes import CountNote
from explorer.core.patterns import Scan
from explorer.core.tokenizer import Tokenizer
from explorer.formats import ranks
from explorer.formats.read_options import ReadOptions
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "Kimi's tiktoken.model"
_SHA256 = "b6c497a7469b33ced9c38afb1ad6e47f03f5e5dc05f15930799210ec050c5103"  # of K2's file, kept since
_SPECIAL_IDS = 256  # they follow the ranks, and tokenizer_config.json names those that are in use


def _is_named(options: ReadOptions) -> bool:
    """Whether the side files name Moonshot's model type or code."""
    names = f"{options.side_files.family} {options.side_files.config.values.get('auto_map')}".lower()
    return "kimi" in names or "moonshot" in names


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    if not ranks.recognises(file, options):
        return False
    has_class = file.path.name == "tiktoken.model" and options.side_files.family == "tiktoken"
    return has_class or _is_named(options) or file.source_hash == _SHA256


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    vocabulary = ranks.parse(file.data)
    ranks.check_ranks(vocabulary)
    listed = {token.id for token in options.side_files.added}
    reserved = [id for id in range(len(vocabulary), len(vocabulary) + _SPECIAL_IDS) if id not in listed]
    notes = [
        "Moonshot's own wrapper also cuts the text every 400,000 characters, and inside runs of over 25,000; "
        "tiktoken and this program do not."
    ]
    if not (_is_named(options) or file.source_hash == _SHA256):
        notes.append(CountNote("The file does not say how text is split. Kimi's pattern is assumed."))
    if not listed:
        notes.append(
            CountNote("Without its tokenizer_config.json, special tokens such as [BOS] are read as text.")
        )
    return Tokenizer(
        options.name or file.default_name,
        BPE(vocabulary, whole_piece=True),
        added=AddedTokens(tuple(AddedToken(id, f"<|reserved_token_{id}|>") for id in reserved)),
        splitters=(Scan("kimi"),),
        source=file.source(FORMAT),
        notes=tuple(notes),
    )
