"""CLIP's vocab.json and merges.txt, as in a Stable Diffusion folder: bytes, with </w> at a word's end."""

from explorer.core.added import AddedToken, AddedTokens
from explorer.core.decoders import SuffixDecoder
from explorer.core.expressions import Regex
from explorer.core.models import BPE
from explorer.core.normalizers import Lowercase, UnicodeForm
from explorer.core.patterns import Scan
from explorer.core.splitters import Behavior, Split
from explorer.core.tokenizer import Template, Tokenizer
from explorer.formats.file_pair import lists_ids, read_pair
from explorer.formats.read_options import ReadOptions
from explorer.formats.tokenizer_classes import CLASSES
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "CLIP's vocab.json + merges.txt"
_END = "</w>"
_WORDS = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"
_NOTE = "As in transformers, HTML entities and garbled accents stay. OpenAI's own CLIP code mends them first."


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    return f"Ġ{_END}" in (file.json or {}) and "Ā" in (file.json or {}) and lists_ids(file)


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    pair = read_pair(file, options.side_files, byte_level=True, suffix=_END)
    roles = {role: content for role, content in CLASSES["clip"].roles.items() if content in pair.ids}
    ids = {role: pair.ids[content] for role, content in roles.items()}
    wraps = "bos_token" in ids and "eos_token" in ids
    specials = [AddedToken(pair.ids[content], content) for content in dict.fromkeys(roles.values())]
    return Tokenizer(
        options.name or file.default_name,
        BPE(pair.vocabulary, pair.merges, suffix=_END.encode()),
        added=AddedTokens(() if options.side_files.family == "clip" else tuple(specials)),
        normalizers=(UnicodeForm("NFC"), Lowercase()),
        splitters=(Split(Regex(_WORDS), Behavior.REMOVED, invert=True), Scan("gpt2")),
        template=Template((ids["bos_token"],), (ids["eos_token"],)) if wraps else Template(),
        decoders=(SuffixDecoder(_END),),
        source=file.source(FORMAT),
        roles=roles,
        notes=(_NOTE,),
    )
