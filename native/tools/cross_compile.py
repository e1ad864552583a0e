"""Compile the C core for another system, with ziglang and with no copy of that system's Python.

The stable ABI's headers are the same everywhere, but for `pyconfig.h`. That file and, for Windows, the
import library of `python3.dll` are written here.
"""

import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple


class Target(NamedTuple):
    zig: str
    tag: str  # of the wheel


# The oldest systems are those of numpy's and pyarrow's wheels.
TARGETS = {
    "linux-x86_64": Target("x86_64-linux-gnu.2.28", "manylinux_2_28_x86_64"),
    "linux-arm64": Target("aarch64-linux-gnu.2.28", "manylinux_2_28_aarch64"),
    "windows-x86_64": Target("x86_64-windows-gnu", "win_amd64"),
    "macos-arm64": Target("aarch64-macos.11.0", "macosx_11_0_arm64"),
}

_CONFIGURATION = """
#define _GNU_SOURCE 1
#include <stddef.h>
#include <sys/types.h>
#define SIZEOF_INT __SIZEOF_INT__
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG __SIZEOF_LONG_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__
#define HAVE_ERRNO_H 1
#define HAVE_SSIZE_T 1
#define HAVE_WCHAR_H 1
#ifdef _WIN32
#include <malloc.h>
#define MS_WINDOWS 1
#define NT_THREADS 1
#define HAVE_DECLSPEC_DLL 1
#define Py_ENABLE_SHARED 1
#else
#include <alloca.h>
#include <unistd.h>
#define HAVE_PTHREAD_H 1
#endif
"""


def _headers(scratch: Path) -> Path:
    """This Python's headers, with a `pyconfig.h` that holds for every target."""
    places = Path(sysconfig.get_path("include")), Path(sys.prefix, "include")
    source = next(folder for folder in places if (folder / "Python.h").is_file())
    copy = shutil.copytree(source, scratch / "python")
    Path(copy, "pyconfig.h").write_text(_CONFIGURATION, encoding="ascii")
    return Path(copy)


def _import_library(headers: Path, scratch: Path) -> Path:
    """It offers every name in the headers; the linker takes only those that are used."""
    declarations = "".join(path.read_text(encoding="utf-8") for path in headers.glob("*.h"))
    names = sorted(set(re.findall(r"\b_?Py\w+", declarations)))
    definition, library = scratch / "python3.def", scratch / "python3.lib"
    definition.write_text("\n".join(["LIBRARY python3.dll", "EXPORTS", *names, ""]), encoding="ascii")
    options = ["-m", "i386:x86-64", "-d", str(definition), "-l", str(library)]
    subprocess.run([sys.executable, "-m", "ziglang", "dlltool", *options], check=True)
    return library


def build(name: str, scratch: Path) -> Path:
    """Build the extension for one of `TARGETS` in the folder `scratch`, and return its path."""
    compiler = runpy.run_path(str(Path(__file__).with_name("compile.py")))
    headers, system = _headers(scratch), name.partition("-")[0]
    library = _import_library(headers, scratch) if system == "windows" else None
    platform = {"windows": "win32", "macos": "darwin"}.get(system, system)
    options = ["-target", TARGETS[name].zig, f"-I{headers}"]
    return Path(compiler["compile_with_zig"](scratch, platform, options, library))
