"""Mistral's tekken.json: a rank file in JSON, whose first ids are control tokens."""

from explorer.core.models import BPE
from explorer.core.splitters import splitters_for
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.formats import ranks, tables
from explorer.formats.file_errors import MAX_ADDED_TOKENS, MAX_TOKENS, damaged
from explorer.formats.json_fields import Fields, base64_bytes
from explorer.formats.read_options import ReadOptions
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "tekken.json"

# Files up to version 7 list no control tokens: they have these.
_EARLY_SPECIALS = (
    "<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_RESULTS]",
    "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]", "[PREFIX]", "[MIDDLE]",
    "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]",
)  # fmt: skip
_ROLES = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}
_NOTE = "As in mistral-common, control tokens such as [INST] are never read from text."


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    values = file.json or {}
    return isinstance(values.get("config"), dict) and isinstance(values.get("vocab"), list)


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    document = Fields(file.json or {})
    config = document.child("config")
    specials = _specials(document, config.count("default_num_special_tokens", MAX_ADDED_TOKENS))
    wanted = config.count("default_vocab_size", MAX_TOKENS) - len(specials)
    entries = document.get("vocab", list)
    if not 0 < wanted <= len(entries):
        raise damaged(f"its config asks for {wanted:,} tokens, and it lists {len(entries):,}")
    tokens = [special.encode() for special in specials]
    for rank, entry in enumerate(entries[:wanted]):
        if type(entry) is not dict or entry.get("rank") != rank or type(entry.get("token_bytes")) is not str:
            raise damaged(f"vocab[{rank}] should have the rank {rank} and token_bytes")
        tokens.append(base64_bytes(entry["token_bytes"], "a token_bytes entry"))
    vocabulary = tables.checked(
        Vocabulary.of(tokens, [Kind.SPECIAL] * len(specials) + [Kind.NORMAL] * wanted)
    )
    ranks.check_ranks(vocabulary)
    return Tokenizer(
        options.name or file.default_name,
        BPE(vocabulary, whole_piece=True),
        splitters=splitters_for(config.get("pattern", str)),
        template=Template(before=(specials.index("<s>"),) if "<s>" in specials else ()),
        source=file.source(FORMAT),
        roles={role: content for role, content in _ROLES.items() if content in specials},
        notes=() if options.side_files.added else (_NOTE,),
    )


def _specials(document: Fields, count: int) -> list[str]:
    names = [f"<SPECIAL_{id}>" for id in range(count)]
    if "special_tokens" not in document:
        return [*_EARLY_SPECIALS, *names[len(_EARLY_SPECIALS) :]][:count]
    for entry in document.children("special_tokens"):
        names[entry.count("rank", count - 1)] = entry.get("token_str", str)
    return names
