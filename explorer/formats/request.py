"""What a reader is told besides the file."""

from dataclasses import dataclass, field

from explorer.base.progress import Progress, silent
from explorer.formats.config import Config


@dataclass(frozen=True)
class Request:
    name: str | None = None
    pattern: str | None = None  # used only by a file that does not settle how text is split
    config: Config = field(default_factory=Config)
    progress: Progress = silent
