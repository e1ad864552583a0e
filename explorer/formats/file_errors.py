"""The limits on a vocabulary file, and the errors that say what is wrong with one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from explorer.base import limits
from explorer.base.errors import Cancelled, ExplorerError, PatternNeeded
from explorer.native import model

MAX_FILE_BYTES = limits.VOCABULARY_BYTES
MAX_TOKENS = model.MAX_TOKENS
MAX_MERGES = model.MAX_MERGES
MAX_TOKEN_BYTES = 1 << 20
MAX_ADDED_TOKENS = 200_000
MAX_STEPS = 64  # in one normalizer, pre-tokenizer or decoder


class _Blamed(ExplorerError):
    """Its message names the file already."""


def damaged(cause: str) -> ExplorerError:
    return ExplorerError(f"{cause}. The file is damaged: copy or download it again.")


def cut_short(where: str) -> ExplorerError:
    return ExplorerError(f"it ends {where}. The file is incomplete: copy or download it again.")


def unsupported(component: str) -> ExplorerError:
    return ExplorerError(
        f"{component} is not implemented, so the tokens would be wrong. Try another of the model's "
        "tokenizer files."
    )


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ExplorerError(
            f"it has over {limit:,} {what}, which is the limit. Check that it is the right file."
        )


def quoted(value: object) -> str:
    """A value from a file, fit for a one-line message."""
    shown = repr(value[:60] if isinstance(value, str | bytes) else value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong inside. The innermost file takes the blame."""
    opening = f"Cannot open {path.name or path}"
    try:
        yield
    except (Cancelled, PatternNeeded, _Blamed):
        raise
    except ExplorerError as error:
        raise _Blamed(f"{opening}: {' '.join(str(error).splitlines())}") from error
    except FileNotFoundError as error:
        raise _Blamed(f"Cannot open {path}: there is no such file. Check the path.") from error
    except OSError as error:
        raise _Blamed(f"{opening}: {error.strerror or error}. Check that you can read {path}.") from error
    except MemoryError as error:
        raise _Blamed(f"{opening}: out of memory. Close other programs and try again.") from error


def decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise cut_short("inside a character") from error
        raise ExplorerError(
            f"byte {error.start:,} is not UTF-8. Get the original file, or save this one as UTF-8."
        ) from error
