"""Set Tokenizer Explorer up in .venv, then run, test, check, benchmark or package it.

  python3 build.py run [ARGUMENT...]    open the window, or run a command such as `encode`
  python3 build.py test [ARGUMENT...]   run the tests, with no display; arguments go to pytest
  python3 build.py check                run ruff, mypy and import-linter
  python3 build.py bench [TOPIC...]     run the benchmarks in tests/benchmarks against their peers
  python3 build.py dist [TARGET...]     build the source package, and wheels for Linux and Windows
  python3 build.py app                  build an application for this system that needs no Python

It needs only Python 3.11 or later. What the machine lacks, such as a C compiler or Qt's system libraries, is
fetched into .venv. Each step is redone only when what it depends on has changed.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent))

from native.tools import distribution, toolchain
from native.tools.bootstrap import qt
from native.tools.bootstrap.environment import make_venv, pip, provide_headers
from native.tools.bootstrap.steps import ROOT, fail, must, program, say, step

VENV = ROOT / ".venv"
PYTHON = program("python", VENV)

# The tests read vocabulary files out of these, and never import them: their dependencies are not needed.
DATA_PACKAGES = ["llama-models==0.3.0", "mistral-common==1.13.1"]
# It cannot share an environment with tokenizers 0.23.3, the tests' reference.
TOKENIZERS_1 = ["tokenizers==1.0.0", "numpy"]
CHECKS = ["ruff check", "ruff format --check", "mypy", "lint-imports"]


def native_sources() -> list[tuple[str, bytes]]:
    native = ROOT / "native"
    files = [path for path in native.rglob("*") if path.suffix in (".c", ".h", ".inc")]
    return [(path.name, path.read_bytes()) for path in sorted([*files, *native.glob("tools/*.py")])]


def compile_core() -> None:
    provide_headers(VENV)
    if packages := toolchain.compiler_packages():
        with step("compiler", packages, venv=VENV) as due:
            if due:
                say(f"{os.environ.get('CC') or 'A C compiler'} is missing or incomplete; fetching ziglang")
                pip(*packages, venv=VENV, what="install a C compiler")
    say("Compiling the C core")
    pip("--no-deps", "--no-build-isolation", "--editable", ".", venv=VENV, what="compile the C core")


def read_settings() -> dict[str, Any]:
    import tomllib  # after the check of Python's version

    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def set_up(*extras: str) -> None:
    """Bring .venv up to date with the dependencies, those of `extras`, and the C."""
    settings = read_settings()
    project, optional = settings["project"], settings["project"]["optional-dependencies"]
    make_venv(VENV)
    needed = [*settings["build-system"]["requires"], "editables", *project["dependencies"]]
    for name, packages in {"run": needed, **{extra: optional[extra] for extra in extras}}.items():
        with step(name, packages, venv=VENV) as due:
            if due:
                say(f"Installing the {name} dependencies; the first time, this takes a minute or two")
                pip(*packages, venv=VENV)
    built = any(path.suffix in (".so", ".pyd") for path in (ROOT / "explorer" / "native").glob("_core.*"))
    flags = [os.environ.get(name) for name in ("CC", "CFLAGS", "TOKENIZER_EXPLORER_WERROR")]
    with step("core", native_sources(), flags, project["scripts"], needed, venv=VENV) as due:
        if due or not built:
            compile_core()
    if "dev" in extras:
        with step("data", DATA_PACKAGES, venv=VENV) as due:
            if due:
                pip("--no-deps", *DATA_PACKAGES, venv=VENV)


def run(arguments: list[str]) -> int:
    set_up()
    first = arguments[0] if arguments else ""
    windowless = (
        first in ("-h", "--help", "--version") or (ROOT / f"explorer/cli/commands/{first}.py").exists()
    )
    if not windowless:
        usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
        qt.provide(VENV, re.split(r"\W", os.environ.get("QT_QPA_PLATFORM") or usual)[0])
    command = [str(program("tokenizer-explorer", VENV)), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)  # so that signals and the exit status are the program's own
    return subprocess.call(command)


def test(arguments: list[str]) -> int:
    set_up("dev")
    qt.provide(VENV, "offscreen")
    workers = str(min(os.cpu_count() or 1, 4))
    command = [str(PYTHON), "-m", "pytest", "-n", workers, "--dist", "loadfile", *arguments]
    return subprocess.call(command, cwd=ROOT, env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})


def check(arguments: list[str]) -> int:
    if arguments:
        fail("check takes no arguments.")
    set_up("dev")
    failed = []
    for line in CHECKS:
        say(line)
        name, *options = line.split()
        if subprocess.call([program(name, VENV), *options], cwd=ROOT):
            failed.append(line)
    if failed:
        fail(f"Failed: {', '.join(failed)}.")
    return 0


def benchmark_topics() -> list[str]:
    modules = sorted((ROOT / "tests" / "benchmarks").glob("*.py"))
    return [path.stem for path in modules if re.search(rb"(?m)^def main\(", path.read_bytes())]


def bench(topics: list[str]) -> int:
    known = benchmark_topics()
    if unknown := [topic for topic in topics if topic not in known]:
        fail(f"There is no benchmark named {unknown[0]!r}. The topics are: {', '.join(known)}.")
    set_up("dev", "bench")
    qt.provide(VENV, "offscreen")
    peer = ROOT / ".build" / "tokenizers-1"
    make_venv(peer)
    with step("peer", TOKENIZERS_1, venv=peer) as due:
        if due:
            pip(*TOKENIZERS_1, venv=peer)
    say("Preparing the corpora")
    must("build the corpora", PYTHON, "-m", "tests.benchmarks.corpus")
    environment = {**os.environ, "TOKENIZERS_1_PYTHON": str(program("python", peer))}
    failed = []
    for topic in topics or known:
        print(f"\n== {topic}", flush=True)
        # A process for each, so that none inherits another's caches or peak memory.
        code = f"from tests.benchmarks.{topic} import main; raise SystemExit(main())"
        if subprocess.call([PYTHON, "-c", code], cwd=ROOT, env=environment):
            failed.append(topic)
    if failed:
        fail(f"Failed: {', '.join(failed)}.")
    return 0


def dist(targets: list[str]) -> int:
    distribution.build_packages(
        targets or distribution.USUAL_TARGETS, read_settings()["build-system"]["requires"]
    )
    return 0


def app(arguments: list[str]) -> int:
    if arguments:
        fail("app takes no arguments: it builds for the system that it runs on.")
    (wheel,) = distribution.build_packages(
        [distribution.this_target()], read_settings()["build-system"]["requires"]
    )
    distribution.build_application(wheel)
    return 0


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        fail(f"This needs Python 3.11 or later, and {sys.executable} is {sys.version.split()[0]}.")
    commands = {"run": run, "test": test, "check": check, "bench": bench, "dist": dist, "app": app}
    if words and words[0] in commands:
        try:
            return commands[words[0]](words[1:])
        except KeyboardInterrupt:
            return 130
        except OSError as error:
            fail(f"{error}. Check that the checkout is writable and the disk has room.")
    asked = words[:1] in (["-h"], ["--help"])
    print(__doc__, file=sys.stdout if asked else sys.stderr)
    return 0 if asked else 2


if __name__ == "__main__":
    if __spec__ is not None:  # `python -m build` means PyPA's builder, which this file hides
        sys.exit(subprocess.call([sys.executable, "-P", "-m", "build", *sys.argv[1:]]))
    sys.exit(main(sys.argv[1:]))
