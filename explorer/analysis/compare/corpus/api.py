"""`explorer.compare`."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral, Real

from explorer.analysis.arguments import PathName, PathNames, given_paths, given_tokenizer
from explorer.analysis.chat.template_sources import chosen_template
from explorer.analysis.compare.corpus.comparison import Comparison
from explorer.analysis.compare.corpus.costs import Prices, price_for_each
from explorer.analysis.compare.corpus.measure import measure
from explorer.analysis.compare.corpus.tally import MeasureOptions
from explorer.base.errors import ExplorerError, WrongType
from explorer.base.progress import Progress, silent
from explorer.base.report import distinct
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.cluster import chosen_runner
from explorer.corpus.source import Corpus


def compare(
    vocabularies: Tokenizer | PathName | Iterable[Tokenizer | PathName],
    paths: PathNames = (),
    *,
    texts: Iterable[str] | None = None,
    column: str | Sequence[str] | None = None,
    lines: bool = False,
    limit: int | None = None,
    label: str | None = None,
    price: float | Prices | None = None,
    by: str | None = None,
    template: PathName | None = None,
    exclude: str | Iterable[str] = (),
    gitignore: bool = False,
    encoding: str | None = None,
    parse_special: bool = True,
    add_special: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Count files and folders under several vocabularies, as the `compare` command does.

    `texts` are documents in memory, each exactly as it is. `price` is for a million tokens: one for all, or
    one for each. `template` is a file, Jinja source, or the name of one of the vocabularies' templates.
    """
    given = [vocabularies] if isinstance(vocabularies, Tokenizer | str | os.PathLike) else list(vocabularies)
    if not given:
        raise ExplorerError("There is no vocabulary to count with. Give at least one.")
    for name, value in (("limit", limit), ("threads", threads)):
        if value is not None and not isinstance(value, Integral):
            raise WrongType(f"{name} must be int, not {type(value).__name__}")
        if value is not None and value < 1:
            raise ExplorerError(f"{name} must be at least 1, not {value}.")
    prices = price_for_each(_prices(price), len(given))
    corpus = Corpus(
        given_paths(paths),
        column,
        label,
        lines,
        encoding,
        strings=[texts] if isinstance(texts, str) else texts,
        exact_strings=True,
        group=by,
        gitignore=gitignore,
        excludes=(exclude,) if isinstance(exclude, str) else tuple(exclude),
    )
    if not corpus.paths and texts is None:
        raise ExplorerError("There is nothing to count. Give paths, or texts=.")
    if texts is not None and (label or by):
        raise ExplorerError("label and by name a column, and texts has none. Save them as JSON Lines.")
    tokenizers = [given_tokenizer(each, progress) for each in given]
    source = chosen_template(template, tokenizers)
    options = MeasureOptions(limit, parse_special=parse_special, add_special=add_special, template=source)
    result = measure(corpus, tokenizers, options, progress, chosen_runner(cluster, threads))
    specs = [each.label if isinstance(each, Tokenizer) else os.fspath(each) for each in given]
    return Comparison(result, distinct(specs), prices)


def _prices(price: float | Prices | None) -> Prices:
    given = [] if price is None else list(price) if isinstance(price, Iterable) else [price]
    if isinstance(price, str | dict) or not all(each is None or isinstance(each, Real) for each in given):
        raise WrongType("price must be a number, or a list with one for each vocabulary")
    return [None if each is None else float(each) for each in given]
