"""Tokenizer Explorer: exact tokens, their spans, and the reasons for them.

The names in `__all__` are the public API; every module below this one may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer.analysis.chat.tokens import chat
    from explorer.analysis.compare.corpus.api import compare
    from explorer.analysis.explain.boundaries import explain
    from explorer.analysis.vocabulary.audit.summary import audit
    from explorer.analysis.vocabulary.diff.api import diff
    from explorer.base.errors import ExplorerError
    from explorer.core.encoding import Encoding
    from explorer.core.tokenizer import Tokenizer
    from explorer.library.loading import load
    from explorer.training.api import prune, train

__version__ = "0.1.0"
__all__ = [
    "Encoding",
    "ExplorerError",
    "Tokenizer",
    "__version__",
    "audit",
    "chat",
    "compare",
    "diff",
    "explain",
    "load",
    "prune",
    "train",
]

# Imported on first use, so that the window opens before numpy has loaded.
_HOMES = {
    "Encoding": "core.encoding",
    "ExplorerError": "base.errors",
    "Tokenizer": "core.tokenizer",
    "audit": "analysis.vocabulary.audit.summary",
    "chat": "analysis.chat.tokens",
    "compare": "analysis.compare.corpus.api",
    "diff": "analysis.vocabulary.diff.api",
    "explain": "analysis.explain.boundaries",
    "load": "library.loading",
    "prune": "training.api",
    "train": "training.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(import_module(f"explorer.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
