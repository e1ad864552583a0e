"""What a format's reader gets besides the file: the caller's arguments, and the side files."""

from dataclasses import dataclass, field

from explorer.base.progress import Progress, silent
from explorer.formats.side_files import SideFiles


@dataclass(frozen=True)
class ReadOptions:
    name: str | None = None
    pattern: str | None = None  # used only by a file that does not settle how text is split
    side_files: SideFiles = field(default_factory=SideFiles)
    progress: Progress = silent
