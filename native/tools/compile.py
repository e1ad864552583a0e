"""Compile the C core into `explorer/native/`. Run as a script, it builds in place."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import cffi

NATIVE = Path(__file__).resolve().parents[1]
PUBLIC_HEADER = NATIVE / "include" / "explorer.h"


def declarations(header: Path) -> str:
    """A header for cffi: our own includes expanded, every other `#` line dropped."""

    def expand(line: re.Match[str]) -> str:
        included = re.fullmatch(r'#include "(.+)"', line[0])
        return declarations(header.parent / included[1]) if included else ""

    return re.sub(r"(?m)^#.*$", expand, header.read_text(encoding="utf-8"))


def compiler_flags() -> list[str]:
    """Warnings are errors only in CI: a newer compiler's new warning must not stop a user's install."""
    if sys.platform == "win32":
        return ["/std:c11", "/O2", "/W3"]
    flags = ["-std=c11", "-O2", "-ffp-contract=off", "-fvisibility=hidden", "-Wall", "-Wextra"]
    return [*flags, "-Werror"] if os.environ.get("TOKENIZER_EXPLORER_WERROR") else flags


def build() -> Path:
    """Build the extension against the stable ABI, and return where it now lies."""
    ffi = cffi.FFI()
    ffi.cdef(declarations(PUBLIC_HEADER))
    ffi.set_source(
        "explorer.native._core",
        '#include "explorer.h"',
        sources=[str(path) for path in sorted(NATIVE.glob("src/*/*.c"))],
        include_dirs=[str(PUBLIC_HEADER.parent), str(NATIVE / "src")],
        extra_compile_args=compiler_flags(),
        libraries=[] if sys.platform == "win32" else ["m"],
        py_limited_api=True,
    )
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(ffi.compile(tmpdir=scratch))
        target = NATIVE.parent / "explorer" / "native" / built.name
        # A rename leaves a running program its old copy; writing over the file would crash it.
        Path(shutil.copy(built, target.with_name(f"new{built.name}"))).replace(target)
    return target


if __name__ == "__main__":
    print(build())
