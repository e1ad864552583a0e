"""`explorer.diff`."""

from collections.abc import Iterable, Sequence

from explorer.analysis.vocabulary.diff.summary import VocabularyDiff, diff_vocabularies
from explorer.analysis.vocabulary.given_corpus import PathName, given_corpus
from explorer.base.progress import Progress, silent
from explorer.core.tokenizer import Tokenizer
from explorer.library.loading import load


def diff(
    a: Tokenizer | PathName,
    b: Tokenizer | PathName,
    *,
    corpus: PathName | Iterable[PathName] | None = None,
    column: str | Sequence[str] | None = None,
    lines: bool = False,
    encoding: str | None = None,
    progress: Progress = silent,
) -> VocabularyDiff:
    """Whether two vocabularies give the same ids, and every way in which they differ.

    With `corpus`, which is files and folders read as `compare` reads them, it also finds the documents whose
    ids change.
    """
    ours, theirs = (each if isinstance(each, Tokenizer) else load(each, progress=progress) for each in (a, b))
    return diff_vocabularies(ours, theirs, given_corpus(corpus, column, lines, encoding), progress)
