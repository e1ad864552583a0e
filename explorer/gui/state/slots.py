"""The vocabulary slots A and B, and the encoder that keeps the text encoded for each."""

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.core.text import Text
from explorer.gui.state.worker import Worker

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding
    from explorer.core.tokenizer import Tokenizer

BUILT_IN_NOTE = "Example vocabulary: no model uses it"

# A keystroke's encoding is waited for this long, so that text, colours and count change in one frame.
_PATIENCE_SECONDS = 0.008


class Slot(Enum):
    """A is the vocabulary of every tab; B is what Compare puts against it."""

    A = "A"
    B = "B"


@dataclass(frozen=True)
class EncodeOptions:
    """The keyword arguments of `Tokenizer.encode` that the user switches."""

    parse_special: bool = True
    add_special: bool = False


@dataclass(frozen=True)
class VocabularySpec:
    """What `explorer.load` needs to open a vocabulary again."""

    spec: str
    pattern: str | None = None


class BarEntry(NamedTuple):
    """One place in the vocabulary bar. A and B have no tokenizer while they are empty."""

    tokenizer: "Tokenizer | None" = None
    origin: VocabularySpec | None = None


def is_built_in(tokenizer: "Tokenizer") -> bool:
    """Whether it is one of our example vocabularies, which no model uses."""
    return tokenizer.source.location == "built in"


@dataclass(frozen=True)
class _Inputs:
    tokenizer: "Tokenizer"
    options: EncodeOptions
    text: Text

    def same_pipeline(self, other: "_Inputs") -> bool:
        return self.tokenizer is other.tokenizer and self.options == other.options


class SlotEncoder(QObject):
    """Brings one slot's encoding up to date, from the previous one where it can."""

    changed = Signal()

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.task = worker.task(self)
        self.latest: LiveEncoding | None = None  # by the present tokenizer and options, of any text
        self.error: ExplorerError | None = None
        self._inputs: _Inputs | None = None
        self._running: _Inputs | None = None
        self._answered: _Inputs | None = None

    @property
    def current(self) -> "LiveEncoding | None":
        return self.latest if self._answered is self._inputs else None

    def ask(self, tokenizer: "Tokenizer", options: EncodeOptions, text: Text) -> None:
        """Say what the encoding should now be of. Nothing is computed until `work`."""
        inputs = _Inputs(tokenizer, options, text)
        if self._inputs and not inputs.same_pipeline(self._inputs):
            self.latest = None
            self.task.cancel()
        self._inputs, self.error = inputs, None

    def clear(self) -> None:
        """The slot is now empty."""
        self.task.cancel()
        self.latest = self.error = self._inputs = self._running = self._answered = None

    def follow(self, tokenizer: "Tokenizer", options: EncodeOptions, text: Text) -> None:
        """`ask`, unless those are the inputs already, and `work`."""
        if _Inputs(tokenizer, options, text) != self._inputs:
            self.ask(tokenizer, options, text)
        self.work()

    def work(self) -> None:
        inputs, base = self._inputs, self.latest
        if inputs is None or self.current is not None or self.error:
            return
        # A long first encode is not thrown away for a keystroke: its result is the base of the next.
        if self.task.busy and self._running and 2 * inputs.text.size >= self._running.text.size:
            return

        def encode(progress: Progress) -> "LiveEncoding":
            from explorer.core.live import LiveEncoding

            if base is not None:
                return base.updated(inputs.text, progress)
            options = vars(inputs.options)
            return LiveEncoding.of(inputs.tokenizer, inputs.text, **options, progress=progress)

        self._running = inputs
        self.task.start(encode, self._finish, self._fail, patience=_PATIENCE_SECONDS)

    def _finish(self, encoding: "LiveEncoding") -> None:
        self.latest, self._answered = encoding, self._running
        self.changed.emit()

    def _fail(self, error: ExplorerError) -> None:
        self.latest = None
        if self._running is self._inputs:
            self.error = error
        self.changed.emit()
