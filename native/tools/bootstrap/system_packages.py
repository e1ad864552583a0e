"""Debian's and Ubuntu's packages, unpacked into a folder instead of installed, which needs no root.

apt does the downloading, so the machine's own sources, proxy and signature checks apply.
"""

from __future__ import annotations

import atexit
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from native.tools.bootstrap.steps import capture, fail

# The machine's own lists of packages may be empty or old, and only root can update them, so we fetch our
# own. The hooks that would run after an update are for the machine's lists.
APT_SETTINGS = """\
Dir::State::Lists "{folder}/lists";
Dir::Cache "{folder}";
Dir::Cache::pkgcache "pkgcache.bin";
Acquire::Languages "none";
Acquire::Retries "2";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""

# Libraries whose package is not named by Debian's usual rule.
PACKAGE_OF = {
    "libbrotlicommon": "libbrotli1",
    "libbrotlidec": "libbrotli1",
    "libgldispatch": "libglvnd0",
    "libglib-2.0": "libglib2.0-0",
    "libgthread-2.0": "libglib2.0-0",
    "libz": "zlib1g",
}


class Unavailable(Exception):
    """The packages cannot be fetched here. The message, if there is one, is apt's."""


def debian_package(library: str) -> str:
    """By Debian's naming rule: libEGL.so.1 is in libegl1, and libxkbcommon-x11.so.0 in libxkbcommon-x11-0."""
    name, _, version = library.lower().replace("_", "-").partition(".so.")
    return PACKAGE_OF.get(name, f"{name}{'-' * name[-1].isdigit()}{version}")


def _run(*command: str | Path, cwd: Path) -> str:
    result = capture(*command, cwd=cwd)
    if result.returncode:
        raise Unavailable(result.stdout)
    return result.stdout


@cache
def _package_index() -> tuple[Path, frozenset[str]]:
    """apt's settings file, and the names of the packages on offer."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise Unavailable
    folder = Path(tempfile.mkdtemp(prefix="tokenizer-explorer-apt-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "lists" / "partial").mkdir(parents=True)
    settings = folder / "apt.conf"
    settings.write_text(APT_SETTINGS.format(folder=folder), encoding="utf-8")
    update = capture("apt-get", "-c", settings, "-qq", "update")  # one broken source of several is no failure
    if not any((folder / "lists").glob("*_Packages*")):
        raise Unavailable(update.stdout)
    return settings, frozenset(_run("apt-cache", "-c", settings, "pkgnames", cwd=folder).split())


def unpack(packages: Iterable[str], into: Path, *, optional: Iterable[str] = ()) -> None:
    """Unpack these packages, without their dependencies. Those in `optional` need not be on offer."""
    settings, offered = _package_index()
    # Debian 13 and Ubuntu 24.04 added "t64" to the names of some libraries.
    names = {f"{name}t64" if f"{name}t64" in offered else name for name in packages}
    names |= offered.intersection(optional)
    into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        _run("apt-get", "-c", settings, "-qq", "download", *sorted(names), cwd=Path(scratch))
        for archive in Path(scratch).glob("*.deb"):
            _run("dpkg-deb", "--extract", archive, into, cwd=into)


@contextmanager
def or_name_command(lack: str, *, debian: str, fedora: str) -> Iterator[None]:
    """Where packages cannot be fetched, stop with the one command that installs them."""
    try:
        yield
    except Unavailable as error:
        if cause := str(error).strip():
            print("\n".join(cause.splitlines()[-5:]), file=sys.stderr)
        if shutil.which("dnf"):
            fail(f"{lack}. Run `sudo dnf install {fedora}`, then this again.")
        if shutil.which("apt-get"):
            fail(f"{lack}. Run `sudo apt update && sudo apt install {debian}`, then this again.")
        fail(f"{lack}. Install what Debian calls {debian} with your package manager, then run this again.")
