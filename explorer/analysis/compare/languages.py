"""What the same content costs in each language, against English."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from explorer.base.charsets import BinaryFile
from explorer.base.errors import ExplorerError
from explorer.base.limits import MB
from explorer.base.phrases import counted, listed
from explorer.base.progress import Progress, silent
from explorer.base.report import Cell, Chart, Column, Series, Table, distinct
from explorer.base.storage import resource
from explorer.base.textfile import guess_warning, read_text
from explorer.core.marks import Loss
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.walk import list_files

MAX_FILE_BYTES = 20 * MB
MAX_FILES = 1000
ENGLISH = "English"
BUILT_IN = "The built-in passage is short and model-translated from English, so its ratios are a guide only."

_CODES = """
Amharic am amh, Arabic ar ara arb, Bengali bn ben, Burmese my mya, Chinese zh zho cmn, Czech cs ces,
Danish da dan, Dutch nl nld, English en eng, Finnish fi fin, French fr fra, German de deu, Greek el ell,
Gujarati gu guj, Hebrew he heb, Hindi hi hin, Hungarian hu hun, Indonesian id ind, Italian it ita,
Japanese ja jpn, Kannada kn kan, Khmer km khm, Korean ko kor, Malayalam ml mal, Marathi mr mar,
Persian fa fas pes, Polish pl pol, Portuguese pt por, Romanian ro ron, Russian ru rus, Spanish es spa,
Swahili sw swa swh, Swedish sv swe, Tamil ta tam, Telugu te tel, Thai th tha, Turkish tr tur,
Ukrainian uk ukr, Urdu ur urd, Vietnamese vi vie, Yoruba yo yor
"""
_NAMES = {code.casefold(): row.split()[0] for row in _CODES.split(",") for code in row.split()}


@dataclass(frozen=True)
class Passage:
    language: str
    file: str
    text: str


@dataclass(frozen=True)
class Parallel:
    """The same content in several languages. The one that the others are measured against comes first."""

    passages: tuple[Passage, ...]
    notes: tuple[str, ...]
    built_in: bool


@dataclass(frozen=True)
class Cost:
    """`ratio` is against the reference; it is `lossy` if this text or the reference's lost content."""

    tokens: int
    ratio: float | None
    loss: Loss
    lossless: bool
    lossy: bool


@dataclass(frozen=True)
class LanguageCosts:
    """`costs[v][p]` is vocabulary v on passage p."""

    parallel: Parallel
    names: tuple[str, ...]
    costs: tuple[tuple[Cost, ...], ...]
    count_notes: tuple[str, ...] = ()  # each begins with its vocabulary's name

    @property
    def order(self) -> list[int]:
        """The passages, the reference first and then from cheap to dear; lossy counts do not weigh."""

        def dearness(index: int) -> float:
            ratios = [row[index].ratio or 0 for row in self.costs if not row[index].lossy]
            return sum(ratios) / len(ratios) if ratios else float("inf")

        return [0, *sorted(range(1, len(self.parallel.passages)), key=dearness)]

    @property
    def ginis(self) -> list[float | None]:
        """Each vocabulary's Gini coefficient; None if it loses content, which makes a language look cheap."""
        return [
            None if any(cost.lossy for cost in row) else gini([cost.tokens for cost in row])
            for row in self.costs
        ]

    @property
    def inequality(self) -> str:
        """The Gini coefficients in a sentence, the most even first."""
        pairs = sorted(
            zip(self.names, self.ginis, strict=True), key=lambda pair: 2 if pair[1] is None else pair[1]
        )
        figures = (
            f"{name} {'none, as it loses content' if value is None else f'{value:.3f}'}"
            for name, value in pairs
        )
        return f"Gini of the costs (0 if every language costs the same): {'; '.join(figures)}."

    @property
    def notes(self) -> list[str]:
        lossy = [
            f"{name} loses content in {counted(count, 'language')}; those counts cannot be compared."
            for name, row in zip(self.names, self.costs, strict=True)
            if (count := sum(bool(cost.loss.lost) for cost in row))
        ]
        return [*lossy, *self.count_notes, *self.parallel.notes]

    def table(self) -> Table:
        """Rows are in `order`. A vocabulary that lost anything gets a column that says how much."""
        reference = self.parallel.passages[0].language
        columns = [Column("Language")]
        rows: list[list[Cell]] = [[self.parallel.passages[index].language] for index in self.order]
        for name, costs in zip(self.names, self.costs, strict=True):
            lossy = any(cost.loss.lost for cost in costs)
            columns += [Column(name, ",", "Tokens"), Column(f"× {reference}", ".2f", f"Under {name}", name)]
            columns += [Column("Lost", ",", f"Characters whose content {name} lost", name)] * lossy
            for row, index in zip(rows, self.order, strict=True):
                row += [costs[index].tokens, costs[index].ratio, *[costs[index].loss.lost] * lossy]
        return Table("Languages", tuple(columns), rows)

    def chart(self) -> Chart:
        order, passages = self.order, self.parallel.passages
        series = tuple(
            Series(name, [row[index].ratio or 0 for index in order], [row[index].lossy for index in order])
            for name, row in zip(self.names, self.costs, strict=True)
        )
        x_title = "Language (model-translated passage)" if self.parallel.built_in else "Language"
        categories = [passages[index].language for index in order]
        return Chart(x_title, f"Tokens (× {passages[0].language})", series, categories, baseline=1)


def gini(costs: Sequence[int]) -> float:
    """The mean difference between two costs, over twice the mean cost.

    >>> gini([5, 5, 5]), gini([1, 3])
    (0.0, 0.25)
    """
    count = len(costs)
    differences = sum((2 * place + 1 - count) * cost for place, cost in enumerate(sorted(costs)))
    return differences / (count * sum(costs) or 1)


def language_of(path: Path) -> str:
    """The language of "hi.txt", "hin_Deva.dev", "news.hi" or "Hindi.txt". An unknown name stays as it is."""
    stem = path.stem.casefold()
    guesses = (path.suffix[1:].casefold(), stem.rpartition(".")[2].replace("-", "_").partition("_")[0])
    unknown = path.stem if path.suffix.lower() == ".txt" else path.name
    return next((_NAMES[guess] for guess in guesses if guess in _NAMES), unknown)


def read_parallel(
    folder: Path | None = None, *, reference: str | None = None, charset: str | None = None
) -> Parallel:
    """A file for each language; with no folder, the built-in passage. Line ends are all counted as LF."""
    if folder is not None and folder.is_file():
        raise ExplorerError(f"{folder} is a file. Choose a folder that has one file for each language.")
    listing = list_files([folder or resource("parallel")])
    if len(listing.files) > MAX_FILES:
        raise ExplorerError(
            f"{folder} has over {MAX_FILES:,} files. Choose one with a file for each language."
        )
    notes = [f"Skipped {path.name}: {reason}." for path, reason in listing.skipped]
    texts: dict[Path, str] = {}
    for path in listing.files:
        if path.stem.upper() in ("README", "LICENSE", "LICENCE"):
            notes.append(f"Skipped {path.name}: not a passage.")
            continue
        try:
            file = read_text(path, charset if folder else None, limit=MAX_FILE_BYTES)
        except BinaryFile:
            notes.append(f"Skipped {path.name}: not text.")
            continue
        if not file.text.strip():
            notes.append(f"Skipped {path.name}: empty.")
            continue
        if not file.certain:
            notes.append(guess_warning(path.name, file.charset))
        texts[path] = file.text.replace("\r\n", "\n").replace("\r", "\n")
    if len(texts) < 2:
        advice = f"{folder} has fewer than two texts. Put one file for each language in it."
        raise ExplorerError(" ".join([advice, *notes[:3]]))
    languages = [language_of(path) for path in texts]
    passages = [
        Passage(language if languages.count(language) == 1 else f"{language} ({path.name})", path.name, text)
        for language, (path, text) in zip(languages, texts.items(), strict=True)
    ]
    passages.insert(0, passages.pop(_reference(list(texts), reference)))
    notes += _misaligned(passages)
    return Parallel(tuple(passages), tuple(notes) if folder else (BUILT_IN,), built_in=folder is None)


class ReferenceNeeded(ExplorerError):
    """No one file is the language to measure against. `files` are those to choose from."""

    def __init__(self, message: str, files: Sequence[str]) -> None:
        super().__init__(message)
        self.files = tuple(files)


def _reference(paths: list[Path], reference: str | None) -> int:
    wanted = reference or ENGLISH
    named = [index for index, path in enumerate(paths) if wanted in (path.name, path.stem)]
    language = _NAMES.get(wanted.casefold(), wanted)
    matches = named or [index for index, path in enumerate(paths) if language_of(path) == language]
    if len(matches) == 1:
        return matches[0]
    cause = f"{len(matches)} files are" if matches else "No file is"
    raise ReferenceNeeded(
        f"{cause} named for {language}. Choose the file to measure against (--reference), "
        f"such as {paths[matches[0] if matches else 0].name}.",
        [path.name for path in paths],
    )


def _misaligned(passages: list[Passage]) -> list[str]:
    lines = [sum(bool(line.strip()) for line in passage.text.split("\n")) for passage in passages]
    odd = [passage.file for passage, count in zip(passages, lines, strict=True) if count != lines[0]]
    if not odd:
        return []
    length = counted(lines[0], "line")
    return [f"{passages[0].file} has {length}, unlike {listed(odd, 5)}: check that they say the same."]


def measure_languages(
    parallel: Parallel, tokenizers: Sequence[Tokenizer], progress: Progress = silent
) -> LanguageCosts:
    """Whole files, with no start or end tokens."""
    rows = []
    for number, tokenizer in enumerate(tokenizers):
        costs: list[Cost] = []
        for index, passage in enumerate(parallel.passages):
            progress(number * len(parallel.passages) + index, len(tokenizers) * len(parallel.passages))
            encoding = tokenizer.encode(passage.text)
            base = costs[0].tokens if costs else len(encoding)
            lossy = bool(encoding.loss.lost) or bool(costs and costs[0].lossy)
            ratio = len(encoding) / base if base else None
            costs.append(Cost(len(encoding), ratio, encoding.loss, encoding.lossless, lossy))
        rows.append(tuple(costs))
    names = tuple(distinct([each.label for each in tokenizers]))
    notes = (
        f"{name}: {note}" for name, each in zip(names, tokenizers, strict=True) for note in each.count_notes
    )
    return LanguageCosts(parallel, names, tuple(rows), tuple(notes))
