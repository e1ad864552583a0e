"""Runs `renderer.py` in a process of its own, under limits, and exchanges batches of chats with it."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.base.report import one_line

MAX_TEMPLATE_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Limits:
    """The limits on rendering one chat. Real templates take milliseconds and a few megabytes."""

    seconds: float = 3  # of processor time, so that a busy machine refuses nothing
    wait: float = 30  # on the clock, for systems that do not count processor time
    memory: int = 512 << 20
    characters: int = 8_000_000


LIMITS = Limits()

_FAILURES = {
    "time": "ran longer than its limit of {seconds} s and was stopped",
    "memory": "needed more than its limit of {megabytes} MB of memory and was stopped",
    "length": "wrote more than its limit of {characters:,} characters and was stopped",
    "refusal": "refuses this conversation: {detail}",
    "unsafe": "tried something that the sandbox forbids: {detail}",
    "syntax": "is not valid Jinja at {detail}",
    "error": "failed on this conversation: {detail}",
}
MESSAGE_FAILURES = ("refusal", "error")  # the kinds that other messages might not meet

# The renderer must be this very copy of the package, wherever that lies.
_START = (
    "import sys; sys.argv[1] in sys.path or sys.path.insert(0, sys.argv[1]); "
    "from explorer.analysis.chat.renderer import main; main()"
)


def _renderer_command() -> list[str]:
    if getattr(sys, "frozen", False):  # the application has no Python to run, so it starts itself
        return [sys.executable, "--chat-renderer"]
    return [sys.executable, "-P", "-c", _START, str(Path(__file__).resolve().parents[3])]


def failure_error(answer: Mapping[str, Any], limits: Limits, culprit: str = "") -> ExplorerError:
    """The error for an answer that has a "failure". `culprit` names the message that caused it."""
    detail = one_line(answer.get("detail", ""), 200).rstrip(".")
    cause = _FAILURES[answer["failure"]].format(
        detail=detail, megabytes=limits.memory >> 20, **asdict(limits)
    )
    if answer["failure"] not in MESSAGE_FAILURES:
        return ExplorerError(f"The chat template {cause}. Use another template.")
    way_out = f"It cannot take {culprit}: change or remove that" if culprit else "Change the messages"
    return ExplorerError(f"The chat template {cause}. {way_out}.")


class Sandbox:
    """One renderer process. It works on what was sent while the caller does other things."""

    def __init__(self, vocabulary: Mapping[str, Any], limits: Limits) -> None:
        self._limits = limits
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115 - closed by close()
        self._process = subprocess.Popen(
            _renderer_command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._writer, self._reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        # A read is under way only while answers are owed, as Python cannot exit during one.
        self._owed = 0
        self._next_line: Future[bytes] = Future()
        self._write({"vocabulary": vocabulary, **asdict(limits)})

    def send(self, templates: Sequence[str], jobs: Sequence[Mapping[str, Any]]) -> None:
        """Queue jobs. Each names its template by an index into `templates`."""
        if any(len(template) > MAX_TEMPLATE_CHARACTERS for template in templates):
            raise ExplorerError(
                f"The chat template is longer than the limit of {MAX_TEMPLATE_CHARACTERS:,} characters. "
                "Check that it is the right file."
            )
        self._write({"templates": templates, "jobs": jobs})
        if not self._owed:
            self._next_line = self._reader.submit(self._output.readline)
        self._owed += len(jobs)

    def _write(self, value: Any) -> None:
        def write(line: bytes) -> None:
            with suppress(OSError):  # the process has ended, which `receive` reports
                self._input.write(line)
                self._input.flush()

        try:
            self._writer.submit(write, json.dumps(value, default=str).encode() + b"\n")
        except RecursionError:
            raise ExplorerError("A chat is nested too deeply. Check its tools and tool calls.") from None

    def receive(self, progress: Progress) -> list[dict[str, Any]]:
        """The answers to the next one or more jobs."""
        deadline = time.monotonic() + self._limits.wait
        while not wait([self._next_line], timeout=0.05).done:
            progress(0, 0)
            if time.monotonic() > deadline:
                raise failure_error({"failure": "time"}, self._limits)
        if not (line := self._next_line.result()).endswith(b"\n"):
            raise failure_error(self._cause_of_death(), self._limits)
        answers = list(json.loads(line))
        self._owed -= len(answers)
        if self._owed:
            self._next_line = self._reader.submit(self._output.readline)
        return answers

    def _cause_of_death(self) -> dict[str, str]:
        status = self._process.wait()
        if -status == getattr(signal, "SIGPROF", None):
            return {"failure": "time"}
        self._complaints.seek(0)
        last_line = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        if last_line == "MemoryError":
            return {"failure": "memory"}
        return {"failure": "error", "detail": last_line or f"its process ended with status {status}"}

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._writer.shutdown(cancel_futures=True)
        self._reader.shutdown()
        for file in (self._input, self._output, self._complaints):
            with suppress(OSError):
                file.close()
