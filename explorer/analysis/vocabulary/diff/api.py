"""`explorer.diff`."""

from collections.abc import Sequence

from explorer.analysis.arguments import PathName, PathNames, given_corpus, given_tokenizer
from explorer.analysis.vocabulary.diff.summary import VocabularyDiff, diff_vocabularies
from explorer.base.progress import Progress, silent
from explorer.core.tokenizer import Tokenizer


def diff(
    a: Tokenizer | PathName,
    b: Tokenizer | PathName,
    *,
    corpus: PathNames | None = None,
    column: str | Sequence[str] | None = None,
    lines: bool = False,
    encoding: str | None = None,
    progress: Progress = silent,
) -> VocabularyDiff:
    """Whether two vocabularies give the same ids, and every way in which they differ.

    With `corpus`, which is files and folders read as `compare` reads them, it also finds the documents whose
    ids change.
    """
    ours, theirs = given_tokenizer(a, progress), given_tokenizer(b, progress)
    return diff_vocabularies(ours, theirs, given_corpus(corpus, column, lines, encoding), progress)
