"""Render a chat template under limits, by running `renderer.py` in a process of its own."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.report import one_line

MAX_TEMPLATE_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Limits:
    """Real templates take milliseconds and a few megabytes."""

    seconds: int = 3  # of processor time, so that a busy machine refuses nothing
    wait: float = 10  # on the clock, for systems that do not count processor time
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


def render(
    template: str,
    variables: Sequence[Mapping[str, Any]],
    *,
    limits: Limits = LIMITS,
    progress: Progress = silent,
) -> list[str | None]:
    """The template's text for each set of variables. Only the first must succeed; a later one may be None."""
    if len(template) > MAX_TEMPLATE_CHARACTERS:
        raise ExplorerError(
            f"The chat template is longer than the limit of {MAX_TEMPLATE_CHARACTERS:,} characters. "
            "Check that it is the right file."
        )
    request = json.dumps({"template": template, "variables": variables, **asdict(limits)}).encode()
    answer = _ask(request, limits, progress)
    if "failure" not in answer:
        return list(answer["texts"])
    detail = one_line(answer.get("detail", ""), 200).rstrip(".")
    cause = _FAILURES[answer["failure"]].format(
        detail=detail, megabytes=limits.memory >> 20, **asdict(limits)
    )
    way_out = "Change the messages" if answer["failure"] in ("refusal", "error") else "Use another template"
    raise ExplorerError(f"The chat template {cause}. {way_out}.")


def _ask(request: bytes, limits: Limits, progress: Progress) -> Any:
    command = [sys.executable, "-P", str(Path(__file__).with_name("renderer.py"))]
    pipe, no_console = subprocess.PIPE, getattr(subprocess, "CREATE_NO_WINDOW", 0)
    deadline = time.monotonic() + limits.wait
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=no_console) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        exchange = pool.submit(process.communicate, request)
        try:
            while not wait([exchange], timeout=0.05).done:
                progress(0, 0)
                if time.monotonic() > deadline:
                    return {"failure": "time"}
        finally:
            process.kill()
    output, complaint = exchange.result()
    if process.returncode == 0:
        return json.loads(output)
    if -process.returncode == getattr(signal, "SIGXCPU", None):
        return {"failure": "time"}
    last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
    return {"failure": "error", "detail": last_line or f"its process ended with status {process.returncode}"}
