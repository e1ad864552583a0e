"""Whether this machine has a C compiler, and the one from PyPI that is used when it has none."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

ZIG = "ziglang>=0.14"


def _has_visual_studio() -> bool:
    installer = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Microsoft Visual Studio", "Installer")
    query = ["-products", "*", "-requires", "Microsoft.VisualStudio.Component.VC.Tools.*"]
    command = [str(installer / "vswhere.exe"), *query, "-property", "installationPath"]
    return bool(subprocess.run(command, capture_output=True).stdout.strip())


def has_compiler() -> bool:
    """Whether the compiler that setuptools would use runs, and finds the C library's headers."""
    try:
        if sys.platform == "win32":
            return _has_visual_studio()
        compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")
        trial = subprocess.run([*compiler, "-E", "-"], input=b"#include <stdlib.h>\n", capture_output=True)
    except OSError:
        return False
    return trial.returncode == 0


def compiler_packages() -> list[str]:
    """What to install before compiling. ziglang unpacks to 400 MB, so it is asked for only when needed."""
    return [] if has_compiler() else [ZIG]
