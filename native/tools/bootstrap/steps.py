"""Running the steps of the set-up: messages, quiet commands, and a record of which steps are done."""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[3]


def say(message: str) -> None:
    """Standard output is left to the program."""
    print(f"build.py: {message}", file=sys.stderr, flush=True)


def fail(message: str) -> NoReturn:
    say(message)
    sys.exit(1)


def program(name: str, venv: Path) -> Path:
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def capture(
    *command: str | Path, cwd: Path = ROOT, environment: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Run a command, with all that it prints in the result's `stdout`."""
    return subprocess.run(
        command,
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )


def must(what: str, *command: str | Path, environment: dict[str, str] | None = None) -> None:
    """Run a command, and show what it printed only if it fails."""
    result = capture(*command, environment=environment)
    if result.returncode:
        print(result.stdout.rstrip(), file=sys.stderr)
        fail(f"Could not {what}; the cause is above. Mend it and run this again.")


@contextmanager
def step(name: str, *inputs: object, venv: Path) -> Iterator[bool]:
    """Yields whether the step is due: never finished, or its inputs differ since it last did."""
    stamp = venv / f"{name}.stamp"
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    due = not stamp.is_file() or stamp.read_text() != digest
    if due:
        stamp.unlink(missing_ok=True)
    yield due
    if due:
        stamp.write_text(digest)
