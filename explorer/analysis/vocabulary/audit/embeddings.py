"""Finds a model's token embedding in safetensors files, and reads it a block of rows at a time.

A safetensors file is the length of a header in 8 bytes, the header as JSON, and then the tensors' bytes. The
library of that name cannot give bfloat16 without torch, and most models are stored so.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.base.limits import MB
from explorer.base.report import one_line
from explorer.base.storage import disk_errors
from explorer.core.tokenizer import Tokenizer

MAX_HEADER_BYTES = 100 * MB  # the format's own limit
MAX_FILES = 2000
MAX_ROWS = 1 << 24
MAX_WIDTH = 1 << 18
BLOCK_VALUES = 1 << 20

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
# The part of a tensor's name before ".weight", the likeliest first.
_INPUT_NAMES = (
    *("shared", "embed_tokens", "wte", "word_embeddings", "tok_embeddings", "embed_in", "token_embedding"),
    *("word_embedding", "tokens_embed", "embeddings", "embedding", "embed"),
)
_OUTPUT_NAMES = ("lm_head", "embed_out", "output", "output_layer", "head", "proj_out", "decoder")
_INDEX = "model.safetensors.index.json"
_OFFERED = 20


class TensorNeeded(ExplorerError):
    """No tensor is known to be the embedding. `names` are those to choose from."""

    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(message)
        self.names = names


@dataclass(frozen=True)
class Matrix:
    """A tensor of two dimensions, whose `size` bytes begin at `start` in `file`."""

    name: str
    file: Path
    dtype: str
    rows: int
    width: int
    start: int
    size: int

    @property
    def layer(self) -> str:
        """Such as "wte" for "transformer.wte.weight"."""
        return self.name.removesuffix(".weight").rpartition(".")[2]

    def blocks(self) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Each block of rows, after the number of its first."""
        stored, step = self.checked_type(), max(1, BLOCK_VALUES // self.width)
        with disk_errors("read", self.file), self.file.open("rb") as file:
            file.seek(self.start)
            for first in range(0, self.rows, step):
                wanted = min(step, self.rows - first) * self.width * stored.itemsize
                if len(data := file.read(wanted)) < wanted:
                    raise self._cut_short()
                values = np.frombuffer(data, stored).reshape(-1, self.width)
                if self.dtype == "BF16":  # the upper half of a float32
                    values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
                with np.errstate(all="ignore"):  # a value that is too large becomes infinity
                    block = values.astype(np.float32, copy=False)
                yield first, block

    def checked_type(self) -> np.dtype[Any]:
        """The stored type. Until this has passed, `rows` and `width` are only what the header claims."""
        name = one_line(self.name)
        if self.dtype not in _TYPES:
            raise ExplorerError(
                f"{name} is stored as {one_line(self.dtype, 20)}, and quantized rows cannot be ranked. "
                "Use the model's weights in float32, float16 or bfloat16."
            )
        stored = np.dtype(_TYPES[self.dtype])
        if self.rows > MAX_ROWS or self.width > MAX_WIDTH:
            raise ExplorerError(
                f"{name} is over the limit of {MAX_ROWS:,} rows of {MAX_WIDTH:,} values. "
                "Name the embedding's tensor."
            )
        if self.size != self.rows * self.width * stored.itemsize:
            raise ExplorerError(f"{self.file} is damaged: {name} does not fit its shape. Download it again.")
        with disk_errors("read", self.file):
            if self.start + self.size > self.file.stat().st_size:
                raise self._cut_short()
        return stored

    def _cut_short(self) -> ExplorerError:
        return ExplorerError(f"{self.file} is cut short. Download it again.")


@dataclass(frozen=True)
class Embedding:
    """`tied` is whether the model's output layer shares these rows, and `evidence` how we know."""

    matrix: Matrix
    tied: bool
    evidence: str
    others: tuple[str, ...]  # tensors that could have been taken instead


def find_embedding(path: Path, tensor: str | None = None) -> Embedding:
    """`path` is a safetensors file, a folder of them, or the folder's index. `tensor` names the embedding."""
    files = _files(path)
    matrices = [matrix for file in files for matrix in _matrices(file)]
    if tensor is None:
        named = (each for each in matrices if each.layer in _INPUT_NAMES)
        found = sorted(named, key=lambda each: (-each.rows, _INPUT_NAMES.index(each.layer)))
    else:
        found = [each for each in matrices if each.name == tensor]
    if not found:
        raise _not_found(path, tensor, matrices)
    matrix = found[0]
    matrix.checked_type()
    others = tuple(f"{each.name} in {each.file.name}" for each in found[1:] if each.rows == matrix.rows)
    return Embedding(matrix, *_tying(matrix, matrices), others)


def weights_beside(tokenizer: Tokenizer) -> Path | None:
    """The folder that the vocabulary was read from, if it has weights."""
    location = Path(tokenizer.source.location)
    with suppress(OSError):
        folder = location if location.is_dir() else location.parent
        if location.is_absolute() and any(folder.glob("*.safetensors")):
            return folder
    return None


def _files(path: Path) -> list[Path]:
    with disk_errors("read", path):
        if path.name.endswith(".index.json") and path.is_file():
            path = path.parent
        if not path.is_dir():
            if path.stat() and not path.is_file():
                raise ExplorerError(f"{path} is not a file. Name a safetensors file, or a folder of them.")
            return [path]
        files = sorted(file for file in path.glob("*.safetensors") if not file.name.startswith("."))
    if not files:
        raise ExplorerError(
            f"{path} has no .safetensors file. Put the model's weights there; we never download them."
        )
    if len(files) > MAX_FILES:
        raise ExplorerError(
            f"{path} has over {MAX_FILES:,} safetensors files. Name the one with the embedding."
        )
    # Mistral's folders hold the model twice, and a fine-tune's may hold an adapter too.
    return sorted(files, key=lambda file: not file.name.startswith("model"))


def _matrices(file: Path) -> list[Matrix]:
    with disk_errors("read", file), file.open("rb") as opened:
        opening = opened.read(9)
        length = int.from_bytes(opening[:8], "little")
        if opening[8:] != b"{" or not 0 < length <= MAX_HEADER_BYTES:
            raise ExplorerError(f"{file} is not a safetensors file{_guess(opening)}")
        header = b"{" + opened.read(length - 1)
    try:
        found = []
        for name, entry in json.loads(header).items():
            if name != "__metadata__" and len(entry["shape"]) == 2:
                (rows, width), (start, end) = entry["shape"], entry["data_offsets"]
                if not all(
                    type(number) is int and 0 <= number < 1 << 60 for number in (rows, width, start, end)
                ):
                    raise ValueError
                found.append(
                    Matrix(name, file, str(entry["dtype"]), rows, width, 8 + length + start, end - start)
                )
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ExplorerError(
            f"{file} is damaged or cut short: its header cannot be read. Download it again."
        ) from None
    return [each for each in found if each.rows and each.width]


def _guess(opening: bytes) -> str:
    if opening.startswith(b"version h"):
        return ", but a Git LFS pointer to one. Run `git lfs pull`."
    if opening.startswith((b"PK", b"\x80")):
        return ", but perhaps a PyTorch checkpoint. Save the model as safetensors."
    if opening.startswith(b"GGUF"):
        return ", but GGUF. Use the original model's safetensors."
    return ". Name the model's model.safetensors, or its folder."


def _not_found(path: Path, tensor: str | None, matrices: list[Matrix]) -> TensorNeeded:
    tallest = sorted(matrices, key=lambda each: -each.rows)[:_OFFERED]
    listed = ", ".join(f"{one_line(each.name, 60)} ({each.rows:,} rows)" for each in tallest[:3]) or "none"
    wanted = f"no matrix {tensor!r}" if tensor else "no token embedding under a name that we know"
    return TensorNeeded(
        f"{path} has {wanted}. If it is one shard or an adapter, choose the whole model's folder; "
        f"or name the tensor (--tensor). Its tallest matrices: {listed}.",
        [each.name for each in tallest],
    )


def _tying(matrix: Matrix, matrices: list[Matrix]) -> tuple[bool, str]:
    """Whether the embedding is tied, and the evidence: an output layer, or else the model's other files."""
    for other in matrices:
        if other.layer in _OUTPUT_NAMES and other.rows == matrix.rows and other is not matrix:
            alike = other.dtype == matrix.dtype and np.array_equal(
                next(other.blocks())[1], next(matrix.blocks())[1]
            )
            return alike, f"{other.name} has {'the same' if alike else 'other'} rows"
    folder = matrix.file.parent
    config = _side_file(folder / "config.json")
    for settings in (config, config.get("text_config")):
        if isinstance(settings, dict) and isinstance(tied := settings.get("tie_word_embeddings"), bool):
            return tied, "config.json says so"
    shards = _side_file(folder / _INDEX).get("weight_map")
    if isinstance(shards, dict) and any(name.endswith("lm_head.weight") for name in shards):
        return False, "another shard has an output layer"
    return True, "no separate output layer was found"


def _side_file(path: Path) -> dict[str, Any]:
    with disk_errors("read", path):
        if not path.is_file():
            return {}
        try:
            content = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_HEADER_BYTES else None
        except (ValueError, RecursionError):
            content = None
    if not isinstance(content, dict):
        raise ExplorerError(
            f"{path} is damaged, and may say whether the embedding is tied. Mend or remove it."
        )
    return content
