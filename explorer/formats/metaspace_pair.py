"""The vocab.json and merges.txt that tokenizers' SentencePieceBPETokenizer saves: characters, and ▁."""

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.decoders import MetaspaceDecoder
from explorer.core.models import BPE
from explorer.core.normalizers import MARKER, UnicodeForm
from explorer.core.notes import CountNote
from explorer.core.splitters import Metaspace
from explorer.core.tokenizer import Tokenizer
from explorer.formats.file_pair import lists_ids, read_pair
from explorer.formats.read_options import ReadOptions
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "SentencePieceBPETokenizer's vocab.json + merges.txt"
_NOTE = CountNote(
    "These files do not say how text is prepared. SentencePieceBPETokenizer's defaults are assumed: NFKC, "
    "and a ▁ before each word."
)


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    """Both Ġ and ▁ can be mere characters of a corpus, so the one that starts more tokens is the space."""
    if MARKER not in (ids := file.json or {}) or not lists_ids(file):
        return False
    starts = [token[:1] for token in ids]
    return starts.count(MARKER) > starts.count("Ġ")


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    if any("\n" in token and len(token) > 1 for token in file.json or {}):
        raise ExplorerError(
            "some of its tokens hold a line end, which merges.txt cannot store; tokenizers refuses such a "
            "pair too. Save the tokenizer as a tokenizer.json, with `save`."
        )
    pair = read_pair(file, options.side_files, byte_level=False)
    spelling = options.side_files.roles.get("unk_token", "<unk>")
    unknown = pair.ids.get(spelling)
    return Tokenizer(
        options.name or file.default_name,
        BPE(pair.vocabulary, pair.merges, byte_level=False, unknown=unknown),
        added=AddedTokens(() if unknown is None else (AddedToken(unknown, spelling),)),
        normalizers=(UnicodeForm("NFKC"),),
        splitters=(Metaspace(),),
        decoders=(MetaspaceDecoder(),),
        source=file.source(FORMAT),
        roles={} if unknown is None else {"unk_token": spelling},
        notes=(_NOTE,),
    )
