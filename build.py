"""Set Tokenizer Explorer up in .venv, then run, test, check or benchmark it.

  python3 build.py run [ARGUMENT...]    open the window, or run a command such as `encode`
  python3 build.py test [ARGUMENT...]   run the tests, with no display; arguments go to pytest
  python3 build.py check                run ruff, mypy and import-linter
  python3 build.py bench [TOPIC...]     run the benchmarks in tests/benchmarks against their peers

It needs Python 3.11 or later and a C compiler. Each step is redone only when what it depends on has changed.
"""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"

# The tests read vocabulary files out of these, and never import them: their dependencies are not needed.
DATA_PACKAGES = ["llama-models==0.3.0", "mistral-common==1.13.1"]
# It cannot share an environment with tokenizers 0.23.3, the tests' reference.
TOKENIZERS_1 = ["tokenizers==1.0.0", "numpy"]
CHECKS = ["ruff check", "ruff format --check", "mypy", "lint-imports"]

DEBIAN_EXCEPTIONS = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0", "libz": "zlib1g"}


def say(message: str) -> None:
    print(f"build.py: {message}", file=sys.stderr, flush=True)


def fail(message: str) -> NoReturn:
    say(message)
    sys.exit(1)


def install_command(*, debian: str, fedora: str) -> str:
    return f"`sudo dnf install {fedora}`" if shutil.which("dnf") else f"`sudo apt install {debian}`"


def program(name: str, venv: Path = VENV) -> Path:
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def must(what: str, *command: str | Path) -> None:
    """Run a step of the set-up. It prints to standard error, to leave standard output to the program."""
    if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        fail(f"Could not {what}; the cause is above. Mend it and run this again.")


def pip(*arguments: str, venv: Path = VENV) -> None:
    install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    must("install the packages", program("python", venv), *install, *arguments)


@contextmanager
def step(name: str, *inputs: object, venv: Path = VENV) -> Iterator[bool]:
    """Yields whether the step is due: never finished, or its inputs differ since it last did."""
    stamp = venv / f"{name}.stamp"
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    due = not stamp.is_file() or stamp.read_text() != digest
    if due:
        stamp.unlink(missing_ok=True)
    yield due
    if due:
        stamp.write_text(digest)


def require_compiler() -> None:
    if os.name == "nt":
        return  # setuptools finds Visual Studio by itself, and names the Build Tools when it cannot
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")
    tools = install_command(debian="build-essential", fedora="gcc")
    tools = "`xcode-select --install`" if sys.platform == "darwin" else tools
    if not shutil.which(compiler[0]):
        fail(f"The C compiler ({compiler[0]}) is missing. Install it with {tools}, or name another in CC.")
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        headers = install_command(debian=f"python3.{sys.version_info[1]}-dev", fedora="python3-devel")
        fail(f"Python's C headers are missing. Install them with {headers}.")
    trial = subprocess.run([*compiler, "-E", "-"], input=b"#include <stdlib.h>\n", capture_output=True)
    if trial.returncode:
        fail(
            f"The C compiler ({compiler[0]}) cannot find the C library's headers. Install them with {tools}."
        )


def make_venv(venv: Path) -> None:
    """An environment holds absolute paths: it is made again if the checkout or its Python has moved."""
    home = venv / "home.stamp"
    if program("python", venv).exists() and home.is_file() and home.read_bytes() == os.fsencode(venv):
        return
    if not (find_spec("venv") and find_spec("ensurepip")):
        package = install_command(debian=f"python3.{sys.version_info[1]}-venv", fedora="python3-pip")
        fail(f"Python's venv module is missing. Install it with {package}.")
    say(f"Making {venv.relative_to(ROOT)}")
    clear = ["--clear"] if home.exists() else []  # one that the user made is only added to
    must("make the environment", sys.executable, "-m", "venv", *clear, venv)
    home.write_bytes(os.fsencode(venv))


def native_sources() -> list[tuple[str, bytes]]:
    files = (
        path for path in sorted((ROOT / "native").rglob("*")) if path.suffix in (".c", ".h", ".inc", ".py")
    )
    return [(path.name, path.read_bytes()) for path in files]


def set_up(*extras: str) -> None:
    """Bring .venv up to date with the dependencies, those of `extras`, and the C."""
    import tomllib

    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project, optional = settings["project"], settings["project"]["optional-dependencies"]
    built = any(path.suffix in (".so", ".pyd") for path in (ROOT / "explorer" / "native").glob("_core.*"))
    if not built:
        require_compiler()  # before the long downloads
    make_venv(VENV)
    needed = [*settings["build-system"]["requires"], "editables", *project["dependencies"]]
    for name, packages in {"run": needed, **{extra: optional[extra] for extra in extras}}.items():
        with step(name, packages) as due:
            if due:
                say(f"Installing the {name} dependencies; the first time, this takes a minute or two")
                pip(*packages)
    flags = [os.environ.get(name) for name in ("CC", "CFLAGS", "TOKENIZER_EXPLORER_WERROR")]
    with step("core", native_sources(), flags, project["scripts"], needed) as due:
        if due or not built:
            require_compiler()
            say("Compiling the C core")
            pip("--no-deps", "--no-build-isolation", "--editable", ".")
    if "dev" in extras:
        with step("data", DATA_PACKAGES) as due:
            if due:
                pip("--no-deps", *DATA_PACKAGES)


def debian_package(library: str) -> str:
    """By Debian's naming rule: libEGL.so.1 is in libegl1, and libxkbcommon-x11.so.0 in libxkbcommon-x11-0."""
    name, _, version = library.lower().partition(".so.")
    return DEBIAN_EXCEPTIONS.get(name, f"{name}{'-' * name[-1].isdigit()}{version}")


def require_qt_libraries(platform: str) -> None:
    """PySide6 brings Qt, but not the system libraries that Qt and its `platform` plugin link to."""
    if sys.platform != "linux" or not shutil.which("ldd"):
        return
    with step(f"qt-{platform}", venv=VENV) as due:
        if not due:
            return
        qt = "lib/python*/site-packages/PySide6/Qt"
        files = [
            *VENV.glob(f"{qt}/lib/libQt6Widgets.so.6"),
            *VENV.glob(f"{qt}/plugins/platforms/libq{platform}.so"),
        ]
        report = subprocess.run(["ldd", *files], capture_output=True, text=True).stdout
        if missing := sorted(set(re.findall(r"(\S+) => not found", report))):
            debian = " ".join(sorted(set(map(debian_package, missing))))
            fedora = " ".join(f"'{library}()(64bit)'" for library in missing)
            command = install_command(debian=debian, fedora=fedora)
            fail(f"Qt needs system libraries that are missing. Install them with {command}.")


def run(arguments: list[str]) -> int:
    set_up()
    first = arguments[0] if arguments else ""
    windowless = (
        first in ("-h", "--help", "--version") or (ROOT / f"explorer/cli/commands/{first}.py").exists()
    )
    if not windowless:
        usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
        require_qt_libraries(re.split(r"\W", os.environ.get("QT_QPA_PLATFORM") or usual)[0])
    command = [str(program("tokenizer-explorer")), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)  # so that signals and the exit status are the program's own
    return subprocess.call(command)


def test(arguments: list[str]) -> int:
    set_up("dev")
    require_qt_libraries("offscreen")
    workers = str(min(os.cpu_count() or 1, 4))
    command = [str(program("python")), "-m", "pytest", "-n", workers, "--dist", "loadfile", *arguments]
    return subprocess.call(command, cwd=ROOT, env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})


def check(arguments: list[str]) -> int:
    if arguments:
        fail("check takes no arguments.")
    set_up("dev")
    failed = []
    for line in CHECKS:
        say(line)
        name, *options = line.split()
        if subprocess.call([program(name), *options], cwd=ROOT):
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
    require_qt_libraries("offscreen")
    peer = ROOT / ".build" / "tokenizers-1"
    make_venv(peer)
    with step("peer", TOKENIZERS_1, venv=peer) as due:
        if due:
            pip(*TOKENIZERS_1, venv=peer)
    must("build the corpora", program("python"), "-m", "tests.benchmarks.corpus")
    environment = {**os.environ, "TOKENIZERS_1_PYTHON": str(program("python", peer))}
    failed = []
    for topic in topics or known:
        print(f"\n== {topic}", flush=True)
        # A process for each, so that none inherits another's caches or peak memory.
        code = f"from tests.benchmarks.{topic} import main; raise SystemExit(main())"
        if subprocess.call([program("python"), "-c", code], cwd=ROOT, env=environment):
            failed.append(topic)
    if failed:
        fail(f"Failed: {', '.join(failed)}.")
    return 0


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        fail(f"This needs Python 3.11 or later, and {sys.executable} is {sys.version.split()[0]}.")
    commands = {"run": run, "test": test, "check": check, "bench": bench}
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
