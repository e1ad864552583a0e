"""Compile the C core into `explorer/native/`. Run as a script, it builds in place."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import cffi

NATIVE = Path(__file__).resolve().parents[1]
PUBLIC_HEADER = NATIVE / "include" / "explorer.h"
SOURCES = [str(path) for path in sorted(NATIVE.glob("src/*/*.c"))]
INCLUDES = [str(PUBLIC_HEADER.parent), str(NATIVE / "src")]


def declarations(header: Path) -> str:
    """A header for cffi: our own includes expanded, every other `#` line dropped."""

    def expand(line: re.Match[str]) -> str:
        included = re.fullmatch(r'#include "(.+)"', line[0])
        return declarations(header.parent / included[1]) if included else ""

    return re.sub(r"(?m)^#.*$", expand, header.read_text(encoding="utf-8"))


def compiler_flags(*, msvc: bool) -> list[str]:
    """Warnings are errors only in CI: a newer compiler's new warning must not stop a user's install."""
    if msvc:
        return ["/std:c11", "/O2", "/W3"]
    flags = ["-std=c11", "-O2", "-ffp-contract=off", "-fvisibility=hidden", "-Wall", "-Wextra"]
    return [*flags, "-Werror"] if os.environ.get("TOKENIZER_EXPLORER_WERROR") else flags


def binding() -> cffi.FFI:
    """The extension module, against the stable ABI."""
    ffi = cffi.FFI()
    ffi.cdef(declarations(PUBLIC_HEADER))
    ffi.set_source(
        "explorer.native._core",
        '#include "explorer.h"',
        sources=SOURCES,
        include_dirs=INCLUDES,
        extra_compile_args=compiler_flags(msvc=sys.platform == "win32"),
        libraries=[] if sys.platform == "win32" else ["m"],
        py_limited_api=True,
    )
    return ffi


def compile_with_zig(scratch: Path, platform: str, options: list[str], import_library: Path | None) -> Path:
    """ziglang is called directly: setuptools would pass it the flags of the compiler that built Python."""
    glue, built = scratch / "_core.c", scratch / ("_core.pyd" if platform == "win32" else "_core.abi3.so")
    binding().emit_c_code(str(glue))
    linking = {
        "win32": ["-DMS_WIN64", str(import_library)],
        "darwin": ["-undefined", "dynamic_lookup"],
    }.get(platform, ["-lm"])
    # Without -mcpu, zig would use every instruction of this processor, and the result could not be moved.
    command = [sys.executable, "-m", "ziglang", "cc", "-shared", "-fPIC", "-s", "-mcpu=baseline", "-DNDEBUG"]
    command += [*compiler_flags(msvc=False), "-DPy_LIMITED_API=0x030b0000", *options]
    command += [f"-I{folder}" for folder in INCLUDES]
    subprocess.run([*command, str(glue), *SOURCES, *linking, "-o", str(built)], check=True)
    return built


def _compile(scratch: Path) -> Path:
    if runpy.run_path(str(NATIVE / "tools" / "toolchain.py"))["has_compiler"]():
        return Path(binding().compile(tmpdir=str(scratch)))
    headers = [f"-I{sysconfig.get_path('include')}", f"-I{Path(sys.prefix, 'include')}"]
    return compile_with_zig(scratch, sys.platform, headers, Path(sys.base_prefix, "libs", "python3.lib"))


def build() -> Path:
    """Build the extension for this machine, and return where it now lies."""
    with tempfile.TemporaryDirectory() as scratch:
        built = _compile(Path(scratch))
        target = NATIVE.parent / "explorer" / "native" / built.name
        # A rename leaves a running program its old copy; writing over the file would crash it.
        Path(shutil.copy(built, target.with_name(f"new{built.name}"))).replace(target)
    return target


if __name__ == "__main__":
    print(build())
