"""The program that renders chat templates: lines of JSON in, lines of JSON out.

A template is untrusted code. Jinja2's sandbox keeps it away from Python, but not from `10 ** (10 ** 10)`
or a string doubled fifty times, so it runs here, in a process that can be capped and killed.

The first line gives the limits and the vocabulary's special tokens. Each later one has `templates` and
`jobs`, and is answered by one or more lines, which together list an answer for each job.
"""

import _thread
import json
import math
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NoReturn

from jinja2 import TemplateSyntaxError
from jinja2.exceptions import SecurityError

from explorer.analysis.chat.environment import Refusal, TooLong
from explorer.analysis.chat.templating import Templating

_LINE_CHARACTERS = 1_000_000  # answers are sent once they hold this much text


class _TooSlow(BaseException):
    """The template passed its time limit. It is no Exception, so that `try_render` does not catch it."""


def _interrupt(*_: object) -> NoReturn:
    raise _TooSlow


class _WindowsTimer:
    """Windows has no timer signals, so a thread has the main one look at the time every so often."""

    deadline = math.inf

    @classmethod
    def start(cls) -> None:
        signal.signal(signal.SIGTERM, cls._look)
        threading.Thread(target=cls._prompt, daemon=True).start()

    @staticmethod
    def _prompt() -> None:
        while True:
            time.sleep(0.05)
            _thread.interrupt_main(signal.SIGTERM)

    @classmethod
    def _look(cls, *_: object) -> None:
        if time.process_time() > cls.deadline:
            cls.deadline = math.inf
            _interrupt()


def _cap(memory: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    if sys.platform == "win32":
        _WindowsTimer.start()
    else:
        import resource

        signal.signal(signal.SIGVTALRM, _interrupt)
        for kind, most in {resource.RLIMIT_CORE: 0, resource.RLIMIT_AS: memory}.items():
            with suppress(ValueError, OSError):  # a tighter cap is in force, or the system has none
                resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _set_timers(seconds: float) -> None:
    """The first interrupts Python. The second kills the process, if one operation never returns to it."""
    if sys.platform == "win32":
        _WindowsTimer.deadline = time.process_time() + (seconds or math.inf)
    else:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        signal.setitimer(signal.ITIMER_PROF, 2 * seconds)


def _failure(error: BaseException) -> dict[str, Any]:
    kinds = {
        _TooSlow: "time",
        MemoryError: "memory",
        TooLong: "length",
        Refusal: "refusal",
        SecurityError: "unsafe",
        TemplateSyntaxError: "syntax",
    }
    kind = next((name for each, name in kinds.items() if isinstance(error, each)), "error")
    detail = f"line {error.lineno}: {error.message}" if isinstance(error, TemplateSyntaxError) else str(error)
    return {"failure": kind, "detail": (detail or type(error).__name__)[:1000]}


def _send(answers: list[dict[str, Any]]) -> None:
    sys.stdout.buffer.write(json.dumps(answers).encode() + b"\n")
    sys.stdout.buffer.flush()
    answers.clear()


def main() -> None:
    setup = json.loads(sys.stdin.buffer.readline())
    _cap(setup["memory"])
    compiled = lru_cache(8)(
        partial(Templating, vocabulary=setup["vocabulary"], most_characters=setup["characters"])
    )
    for line in sys.stdin.buffer:
        batch, size = json.loads(line), 0
        answers: list[dict[str, Any]] = []
        for job in batch["jobs"]:
            try:
                _set_timers(setup["seconds"])
                answer = compiled(batch["templates"][job["template"]]).lay_out(job)
                _set_timers(0)
            except (Exception, _TooSlow) as error:
                _set_timers(0)
                answer = _failure(error)
            answers.append(answer)
            size += len(answer.get("text", ""))
            if size > _LINE_CHARACTERS or "failure" in answer:
                _send(answers)
                size = 0
        if answers:
            _send(answers)
