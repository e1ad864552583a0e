"""Finds a file's format from its content and reads it, or explains why the file is not a vocabulary."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.core.notes import CountNote, noted
from explorer.core.tokenizer import Tokenizer
from explorer.formats.file_errors import blaming
from explorer.formats.folder import main_file
from explorer.formats.json_fields import Fields
from explorer.formats.read_options import ReadOptions
from explorer.formats.registry import FORMATS, LABELS, Format, holds_weights, vocab_name
from explorer.formats.side_files import SideFiles, settings_kind
from explorer.formats.vocabulary_file import VocabularyFile

_OPEN_INSTEAD = "Open the model's tokenizer.json, or its folder."
_FETCH_AGAIN = "Copy or download it again."
_MISTAKES = {
    rb"(?i)\s*<(?:!doctype html|html|head|body|\?xml|!--)": (
        "it is a web page, perhaps a sign-in or error page, and not a vocabulary. Download the raw file, "
        "signed in if the model is gated."
    ),
    rb"version https://git-lfs": "it is a Git LFS pointer, not the file itself. Run `git lfs pull`.",
    rb"Access to model |Invalid (?:username|credentials)|(?:Entry|Repository) not found|40[134]: ": (
        "it holds a server's error message. Check the address, and sign in if the model is gated."
    ),
    rb"PK\x03\x04": f"it is a zip archive or PyTorch weights, not a vocabulary. {_OPEN_INSTEAD}",
    rb'(?s).{4}\0{4}\{"': f"it holds a model's weights (safetensors), not a vocabulary. {_OPEN_INSTEAD}",
    rb"\x80[\x02-\x05]": f"it is a Python pickle, which could run code if opened. {_OPEN_INSTEAD}",
    rb"lmgg|fmgg|tjgg": "it is in GGML, the format before GGUF. Get the model as GGUF.",
    rb"\0{16}": f"it starts with zeros, as an unfinished download does. {_FETCH_AGAIN}",
    rb'"?bpe_simple_vocab': f"it holds CLIP's merges as OpenAI's own code reads them. {_OPEN_INSTEAD}",
    rb"<unk>\t0\r?\n": "it is SentencePiece's listing of its pieces. Open the .model file beside it.",
}


def read_path(path: Path, options: ReadOptions) -> Tokenizer:
    options.progress(0, 0)
    with blaming(path):
        folder = path if path.is_dir() else None
        if folder:
            path, options = main_file(folder), replace(options, name=options.name or folder.resolve().name)
        elif (partner := vocab_name(path.name)) and path.exists() and path.with_name(partner).exists():
            path = path.with_name(partner)  # either file of a pair opens both
    with blaming(path):
        file = VocabularyFile.open(path, options.progress)
        for signature, cause in _MISTAKES.items():
            if re.match(signature, file.head):
                raise ExplorerError(cause)
        # A file that holds a whole model has its own settings.
        needs_side_files = (folder and not holds_weights(path.name)) or any(
            path.name in format.needs_side_files for format in FORMATS
        )
        if needs_side_files:
            options = replace(options, side_files=SideFiles.of(path.parent))
        format = _detect(file, options)
        tokenizer: Tokenizer = format.load().read(file, options)
        if format.holds_weights:
            return tokenizer
        if not needs_side_files:
            return noted(tokenizer, *_folder_differs(tokenizer, file, format))
        tokenizer = _as_in_folder(tokenizer, file, format, options)
        in_subfolder = folder not in (None, path.parent)
        return noted(tokenizer, *_other_subfolders(path.parent)) if in_subfolder else tokenizer


def _as_in_folder(
    tokenizer: Tokenizer, file: VocabularyFile, format: Format, options: ReadOptions
) -> Tokenizer:
    from explorer.formats import rival_files  # a file by itself needs neither
    from explorer.formats.side_settings import with_side_files

    if not format.overrules_side_files:
        return with_side_files(tokenizer, options.side_files, None)
    document = Fields(file.json or {})
    chosen = rival_files.reconciled(tokenizer, document, file.path.parent, options)
    return with_side_files(chosen, options.side_files, document if chosen.model is tokenizer.model else None)


def _folder_differs(alone: Tokenizer, file: VocabularyFile, format: Format) -> Iterator[str]:
    """A note for a folder's main file that is opened by itself, if the folder would give other ids."""
    folder = file.path.parent
    with suppress(ExplorerError, OSError):  # nobody asked for the folder, so its faults do not matter
        if file.path.name in format.names and main_file(folder) == file.path:
            whole = _as_in_folder(alone, file, format, ReadOptions(side_files=SideFiles.of(folder)))
            if (whole.steps, set(whole.added.tokens)) != (alone.steps, set(alone.added.tokens)):
                yield CountNote(
                    f"The files beside {file.path.name} change its special tokens or its rules, and are not "
                    "applied. Open the folder for the model's ids."
                )


def _other_subfolders(used: Path) -> Iterator[str]:
    if others := sorted(f"{path.name}/" for path in used.parent.glob(f"{used.name}_*") if path.is_dir()):
        yield CountNote(f"This is the tokenizer in {used.name}/. The model also uses {' and '.join(others)}.")


def _detect(file: VocabularyFile, options: ReadOptions) -> Format:
    for format in FORMATS:
        if format.load().recognises(file, options):
            return format
    if not file.data.strip():
        raise ExplorerError(f"it is empty. {_FETCH_AGAIN}")
    if file.json is None:
        raise ExplorerError(
            f"it is in no vocabulary format known here. Open a model's folder or one of: {LABELS}."
        )
    if isinstance(file.json.get("error"), str):
        raise ExplorerError("it holds a server's error message, not a vocabulary. Download the file again.")
    raise ExplorerError(
        f"it is {settings_kind(file.json) or 'JSON'} and holds no vocabulary. {_OPEN_INSTEAD}"
    )
