"""A virtual environment with pip and Python's C headers, also where Python was installed without them."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from native.tools.bootstrap import system_packages
from native.tools.bootstrap.steps import must, program, say

PYTHON = f"python3.{sys.version_info[1]}"


def pip(*arguments: str, venv: Path, what: str = "install the packages") -> None:
    install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    must(what, program("python", venv), *install, *arguments)


def _add_pip(venv: Path) -> None:
    """Debian's Python comes without ensurepip. pip's wheel can be run as it is, to install itself."""
    with tempfile.TemporaryDirectory() as scratch:
        lack = "Python's ensurepip module is missing"
        with system_packages.or_name_command(lack, debian=f"{PYTHON}-venv", fedora="python3-pip"):
            system_packages.unpack(["python3-pip-whl"], Path(scratch))
        wheel = next(Path(scratch).rglob("pip-*.whl"))
        must("install pip", program("python", venv), wheel / "pip", "install", "--no-index", wheel)


def make_venv(venv: Path) -> None:
    """An environment holds absolute paths: it is made again if the checkout or its Python has moved."""
    home = venv / "home.stamp"
    if program("python", venv).exists() and home.is_file() and home.read_bytes() == os.fsencode(venv):
        return
    say(f"Making {venv.name}")
    options = ["--clear"] if home.exists() else []  # one that the user made is only added to
    if find_spec("ensurepip"):
        must("make the environment", sys.executable, "-m", "venv", *options, venv)
    else:
        must("make the environment", sys.executable, "-m", "venv", "--without-pip", *options, venv)
        _add_pip(venv)
    home.write_bytes(os.fsencode(venv))


def provide_headers(venv: Path) -> None:
    """If Python has no C headers, put them in the environment's include/, where the compile step looks."""
    include = venv / "include"
    if any(Path(folder, "Python.h").is_file() for folder in (sysconfig.get_path("include"), include)):
        return
    say("Fetching Python's C headers")
    with tempfile.TemporaryDirectory() as scratch:
        lack = "Python's C headers are missing"
        with system_packages.or_name_command(lack, debian=f"{PYTHON}-dev", fedora="python3-devel"):
            system_packages.unpack([f"lib{PYTHON}-dev"], Path(scratch))
        unpacked = Path(scratch, "usr", "include")
        # The general pyconfig.h only includes the one for the processor, which is copied over it.
        for folder in (unpacked / PYTHON, *unpacked.glob(f"*/{PYTHON}")):
            shutil.copytree(folder, include, dirs_exist_ok=True)
