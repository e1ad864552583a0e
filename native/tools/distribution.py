"""Build what is handed to users, in dist/: the source package, the wheels, and the application."""

from __future__ import annotations

import os
import platform
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from native.tools.bootstrap.environment import make_venv, pip, provide_headers
from native.tools.bootstrap.steps import ROOT, fail, must, program, say, step
from native.tools.cross_compile import TARGETS
from native.tools.toolchain import ZIG

DIST = ROOT / "dist"
USUAL_TARGETS = ["linux-x86_64", "linux-arm64", "windows-x86_64"]
_TOOLS = [ZIG, "abi3audit", "build", "twine"]


def this_target() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    return f"{system}-{ {'amd64': 'x86_64', 'aarch64': 'arm64'}.get(machine, machine) }"


def _tools(build_requirements: list[str]) -> Path:
    venv = ROOT / ".build" / "dist-tools"
    make_venv(venv)
    provide_headers(venv)
    with step("tools", _TOOLS, build_requirements, venv=venv) as due:
        if due:
            say("Installing the packaging tools; the first time, this takes a minute")
            pip(*_TOOLS, *build_requirements, venv=venv)
    return program("python", venv)


def build_packages(targets: list[str], build_requirements: list[str]) -> list[Path]:
    """The source package, and from that a wheel for each target. Returns the wheels."""
    if unknown := [name for name in targets if name not in TARGETS]:
        fail(f"No wheel can be built for {unknown[0]!r}. The targets are: {', '.join(TARGETS)}.")
    python = _tools(build_requirements)
    builder = (python, "-P", "-m", "build", "--no-isolation")
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch, "made")
        say("Building the source package")
        must("build the source package", *builder, "--sdist", "--outdir", made)
        (source_package,) = made.iterdir()
        with tarfile.open(source_package) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
            archive.extractall(scratch)
        source = Path(scratch, source_package.name.removesuffix(".tar.gz"))
        for name in targets:
            say(f"Building the wheel for {name}")
            environment = {**os.environ, "TOKENIZER_EXPLORER_TARGET": name}
            must(f"build for {name}", *builder, "--wheel", "--outdir", made, source, environment=environment)
        wheels = sorted(made.glob("*.whl"))
        must("pass PyPI's checks", python, "-m", "twine", "check", "--strict", source_package, *wheels)
        must("keep to the stable ABI", python, "-m", "abi3audit", "--strict", *wheels)
        shutil.copytree(made, DIST, dirs_exist_ok=True)
    say(f"The source package and {len(wheels)} {'wheel' if len(wheels) == 1 else 'wheels'} are in {DIST}")
    return [DIST / wheel.name for wheel in wheels]


def build_application(wheel: Path) -> None:
    """PyInstaller packs all that it can import, so it runs in an environment that has only the product."""
    venv = ROOT / ".build" / "application-tools"
    make_venv(venv)
    say("Installing the wheel and PyInstaller")
    pip(str(wheel), "pyinstaller>=6.10", venv=venv)
    pip("--force-reinstall", "--no-deps", str(wheel), venv=venv)
    say("Packing the application; this takes a few minutes")
    recipe = ROOT / "native" / "tools" / "application" / "application.spec"
    with tempfile.TemporaryDirectory() as scratch:
        options = ("--noconfirm", "--distpath", DIST, "--workpath", scratch)
        must("pack the application", program("pyinstaller", venv), *options, recipe)
    name = f"tokenizer-explorer-{wheel.name.split('-')[1]}-{this_target()}"
    kind = "zip" if sys.platform == "win32" else "gztar"
    say(f"The application is {shutil.make_archive(str(DIST / name), kind, DIST, 'tokenizer-explorer')}")
