"""GPT-2's pair of files: vocab.json gives the ids, merges.txt the merges in order."""

import json

from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.core.added import AddedTokens
from explorer.core.models import BPE
from explorer.core.normalizers import PrefixSpace, UnicodeForm
from explorer.core.notes import AddSpecialNote, CountNote
from explorer.core.patterns import Scan
from explorer.core.splitters import splitters_for
from explorer.core.tokenizer import Tokenizer
from explorer.formats import codes, tables
from explorer.formats.export_checks import ids_by_spelling, plain_byte_bpe, require, unmade_tokens
from explorer.formats.file_errors import quoted, unsupported
from explorer.formats.file_pair import HEADER, lists_ids, read_pair
from explorer.formats.read_options import ReadOptions
from explorer.formats.tokenizer_classes import PipelineKind
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "vocab.json + merges.txt"
_NO_ENDS = AddSpecialNote(
    "No start or end token is added, as no file names the tokenizer class. RoBERTa's would add <s> and </s>. "
    "Put the model's config.json in the folder."
)


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    """Either file of any pair that no other format has taken, so that `read` can say what is wrong."""
    return lists_ids(file) or codes.lists_merges(file)


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    if not file.json:
        raise ExplorerError(
            "it gives merges but no ids. Put its vocab.json in the same folder, and open that."
        )
    side_files = options.side_files
    pair = read_pair(file, side_files, byte_level="Ġ" in file.json, suffix="</w>")
    if any(token.endswith("</w>") for token in pair.ids):
        raise unsupported("the text clean-up that goes with a vocab.json of </w> tokens (GPT-1, XLM)")
    if "Ġ" not in pair.ids:
        raise unsupported("a vocab.json that spells a space as neither Ġ nor ▁")

    known = side_files.tokenizer_class
    known = known if known and known.pipeline == PipelineKind.BYTES and not known.needs_json else None
    if known is None and side_files.family and options.pattern is None:
        raise PatternNeeded(
            f"{file.path.name} does not say how text is split, and its tokenizer class, "
            f"{quoted(side_files.family)}, is not one we know. "
            "Open the model's tokenizer.json, or give the pattern."
        )
    notes, unsaid = [], "These files do not say how text is split. The pattern"
    if known is None:
        assumed = CountNote(f"{unsaid} is assumed to be GPT-2's.")
        notes.append(f"{unsaid} was given by you: {options.pattern}" if options.pattern else assumed)
        if "<s>" in pair.ids and "</s>" in pair.ids and "add_bos_token" not in side_files.config:
            notes.append(_NO_ENDS)
    specials = () if known or side_files.added else pair.bracketed
    if specials:
        notes.append("Bracketed tokens that no merge makes are assumed to be special.")
    prefix = (PrefixSpace(),) if side_files.config.get("add_prefix_space", bool, False) else ()
    return Tokenizer(
        options.name or file.default_name,
        BPE(pair.vocabulary, pair.merges),
        added=AddedTokens(specials),
        normalizers=(UnicodeForm("NFC"),) if known and known.nfc else (),
        splitters=(*prefix, *splitters_for(known.pattern if known else options.pattern or "gpt2")),
        source=file.source(FORMAT),
        notes=tuple(notes),
    )


def render(tokenizer: Tokenizer) -> list[bytes]:
    model = plain_byte_bpe(tokenizer)
    require(
        tokenizer.splitters in ((Scan("gpt2"),), (Scan("r50k"),)),
        "the files cannot store a split, and their readers would apply GPT-2's, which is not this one",
    )
    require(
        not (model.whole_piece and len(unmade_tokens(model))),
        "some tokens are found only by looking a whole piece up, which the files cannot ask for",
    )
    require(
        model.unknown is None or not model.vocabulary.missing_bytes,
        "the files name no unknown token",
    )
    spellings = tables.spellings_of(model.vocabulary, byte_level=True)
    ids = ids_by_spelling(tokenizer, spellings, tokenizer.added.tokens)
    lines = [f"{spellings[merge.left]} {spellings[merge.right]}\n" for merge in model.merges]
    require(
        not any(line.startswith(HEADER) for line in lines),
        f"a merge that starts with {HEADER} would be skipped",
    )
    return [json.dumps(ids, ensure_ascii=False).encode(), "".join([f"{HEADER}: 0.2\n", *lines]).encode()]
