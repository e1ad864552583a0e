"""The errors that a user can act on."""


class ExplorerError(Exception):
    """Base of every error a user can act on. Its message is one line: the cause, then the way out."""


class Cancelled(ExplorerError):
    """The user stopped the work."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


class PatternNeeded(ExplorerError):
    """A rank file that we do not know: it does not say how text is split, and we never guess."""


class WrongType(ExplorerError, TypeError):
    """An argument of the wrong type. Either base class catches it."""
