"""The list of vocabulary formats. Detection, folders, Hub downloads, exports, dialogs and drops all read it.

The window imports this before it first paints, so it must not import numpy or any format's module.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType

COMPRESSED = (".gz", ".xz")
TEKKEN = "tekken.json"
TOKEN_MAP = "token_map.json"
MODEL_CONFIG, TOKENIZER_CONFIG, TEMPLATE_FILE = "config.json", "tokenizer_config.json", "chat_template.jinja"
FOLDER = "folder"
"""The `format` of a model folder, which is an export but no kind of file."""


@dataclass(frozen=True)
class Format:
    """File names, which may have wildcards, only choose and offer files. The content decides the format."""

    name: str  # the `format` argument of `write`
    label: str
    module: str  # has `recognises(file, options)`, `read(file, options)` and, to export, `render(tokenizer)`
    names: tuple[str, ...]  # of the main file in a model's folder, best first
    other_names: tuple[str, ...] = ()  # offered in dialogs and accepted in drops, but not chosen in a folder
    marker: bytes = b""  # identifies a dropped file that ends in `suffix`, if found in its first 1,024 bytes
    companions: Callable[[str], list[str]] = lambda _main: []  # the other files that a main file needs
    suffix: str = ""  # the ending that selects it as an export; empty if it cannot be written
    leaves_out: str = ""  # what an export does not store
    needs_side_files: tuple[str, ...] = ()  # these names get the side files even when opened by themselves
    overrules_side_files: bool = False  # lists its own added tokens, and keeps its own template
    holds_weights: bool = False  # too large to download for its vocabulary

    def load(self) -> ModuleType:
        return import_module(f"{__package__}.{self.module}")


def merges_name(vocab_name: str) -> str:
    """The name of the merges file that goes with a vocab.json."""
    if vocab_name == "encoder.json":
        return "vocab.bpe"
    if vocab_name.endswith("vocab.json"):
        return vocab_name.removesuffix("vocab.json") + "merges.txt"
    return vocab_name.removesuffix(".json") + ".merges.txt"


def vocab_name(merges: str) -> str | None:
    """The reverse of `merges_name`. None if this is not the name of a merges file."""
    stem = merges.removesuffix("merges.txt")
    candidates = ("encoder.json", f"{stem}vocab.json", f"{stem}json")
    return next((name for name in candidates if merges_name(name) == merges), None)


# A file is read by the first format that recognises it. vocab.txt accepts almost any text, so it stays last.
# fmt: off
FORMATS = (
    Format("tokenizer.json", "Hugging Face tokenizer.json", "tokenizer_json", ("tokenizer.json",),
           suffix=".json", marker=b'"added_tokens"', overrules_side_files=True),
    Format("tekken", "tekken.json", "tekken", (TEKKEN,), ("tekken*.json",)),
    Format("kimi", "Kimi's tiktoken.model", "kimi", ("tiktoken.model",),
           needs_side_files=("tiktoken.model",)),
    Format("tiktoken", "tiktoken rank file", "ranks", ("*.tiktoken",),
           suffix=".tiktoken", leaves_out="the split pattern and the special tokens"),
    Format("sentencepiece", "SentencePiece .model", "sentencepiece_model",
           ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "tokenizer.model.v*", "*.model"),
           ("*.spm", "*.model.v[0-9]*"), suffix=".model"),
    Format("minbpe", "minbpe .model", "minbpe", ("*.model",)),
    Format("codes", "subword-nmt codes", "codes", ("*.codes",), ("*.bpe",),
           suffix=".codes", leaves_out="ids, and the characters that are in no merge"),
    Format("gguf", "GGUF", "gguf", ("*-00001-of-*.gguf", "*.gguf"), holds_weights=True),
    Format("marian", "Marian folder", "marian", ("vocab.json",), companions=lambda _main: ["source.spm"]),
    Format("clip", "CLIP's pair of files", "clip", ()),
    Format("metaspace", "SentencePieceBPETokenizer's pair of files", "metaspace_pair", ()),
    Format("vocab.json", "vocab.json + merges.txt", "vocab_merges",
           ("vocab.json", "encoder.json", "*vocab.json"), ("*merges.txt", "vocab.bpe"),
           companions=lambda main: [merges_name(main)], needs_side_files=("vocab.json", "merges.txt"),
           suffix="vocab.json", leaves_out="which tokens are special"),
    Format("vocab.txt", "vocab.txt", "vocab_txt", ("vocab.txt",), needs_side_files=("vocab.txt",),
           suffix="vocab.txt", leaves_out="whether case and accents are kept, and which tokens are special"),
)
# fmt: on
EXPORTS = {format.name: format for format in FORMATS if format.suffix}
LABELS = ", ".join(format.label for format in FORMATS)
MAIN_NAMES = [name for format in FORMATS for name in format.names]
ALL_NAMES = MAIN_NAMES + [name for format in FORMATS for name in format.other_names]


def without_compression(name: str) -> str:
    return Path(name).stem if name.endswith(COMPRESSED) else name


def names_vocabulary(name: str) -> bool:
    return any(fnmatchcase(name, each) for each in ALL_NAMES)


def holds_weights(name: str) -> bool:
    """Whether a file of this name is a whole model with a vocabulary inside."""
    return any(fnmatchcase(name, each) for format in FORMATS if format.holds_weights for each in format.names)


def dialog_filter() -> str:
    """The file types for an Open dialog, in Qt's notation."""
    endings = [Path(name).suffix or name for name in ALL_NAMES if not name.endswith("*")]
    patterns = dict.fromkeys(f"*{ending}" for ending in (*endings, *COMPRESSED))
    open_ended = [name.replace("[0-9]", "") for name in ALL_NAMES if name.endswith("*")]
    return f"Vocabularies ({' '.join([*patterns, *open_ended])});;All files (*)"


def looks_like_vocabulary(path: Path) -> bool:
    """Whether a file dropped on the window was meant as a vocabulary rather than as a text."""
    name = without_compression(path.name.lower())
    with suppress(OSError):
        if path.is_dir() or any(fnmatchcase(name, each.lower()) for each in ALL_NAMES):
            return True
        markers = [format.marker for format in FORMATS if format.marker and name.endswith(format.suffix)]
        if markers and path.is_file():
            with path.open("rb") as file:
                return any(map(file.read(1024).__contains__, markers))
    return False
