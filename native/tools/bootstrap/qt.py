"""The system libraries and fonts that Qt needs on Linux, put into the environment if the machine lacks them.

Every process of that environment finds them, however it is started: the libraries lie beside Qt's own, and
a .pth file names the fonts. Nothing outside the environment changes.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from native.tools.bootstrap import system_packages
from native.tools.bootstrap.steps import must, say

FONT_SETTINGS = Path("/etc/fonts/fonts.conf")
FONT_FOLDERS = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
# A monospaced face (part of fonts-dejavu-core before Debian 13), most scripts, CJK, and emoji.
MORE_FONTS = ["fonts-dejavu-mono", "fonts-noto-core", "fonts-wqy-microhei", "fonts-noto-color-emoji"]
OUR_FONT_SETTINGS = """\
<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <match target="pattern"><edit name="hintstyle" mode="append"><const>hintslight</const></edit></match>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
  <alias><family>Sans Serif</family><prefer><family>DejaVu Sans</family></prefer></alias>
  <alias><family>sans-serif</family><prefer><family>DejaVu Sans</family></prefer></alias>
</fontconfig>
"""


def missing_libraries(qt: Path, platform: str) -> list[str]:
    """What Qt and its `platform` plugin link to and the loader cannot find, asked the way ldd asks."""
    files = [*qt.glob("lib/libQt6Widgets.so.6"), *qt.glob(f"plugins/platforms/libq{platform}*.so")]
    preload = " ".join(f"./{file.relative_to(qt)}" for file in files)  # relative: the list cannot hold spaces
    environment = {**os.environ, "LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": preload}
    trace = subprocess.run([sys.executable, "-V"], cwd=qt, env=environment, capture_output=True).stdout
    return sorted(set(re.findall(r"(\S+) => not found", os.fsdecode(trace))))


def _add_libraries(libraries: list[str], qt: Path, scratch: Path) -> None:
    """Each is set to look in its own folder for the libraries that it needs in turn, as Qt's are."""
    packages = set(map(system_packages.debian_package, libraries))
    patchelf = scratch / "usr/bin/patchelf"
    system_packages.unpack(packages if patchelf.exists() else {*packages, "patchelf"}, scratch)
    for library in libraries:
        found = next(scratch.rglob(library), None)
        if found is None or (qt / "lib" / library).exists():
            raise system_packages.Unavailable(f"No package gave a {library} that Qt can load.")
        copy = Path(shutil.copy(found, qt / "lib" / f"{library}.new"))
        must(f"prepare {library}", patchelf, "--set-rpath", "$ORIGIN", copy)
        copy.replace(qt / "lib" / library)


def _provide_libraries(qt: Path, platform: str) -> None:
    missing = missing_libraries(qt, platform)
    if not missing:
        return
    say("Fetching the system libraries that Qt needs")
    debian = " ".join(sorted(set(map(system_packages.debian_package, missing))))
    fedora = " ".join(f"'{library}()(64bit)'" for library in missing)
    with (
        system_packages.or_name_command("Qt's system libraries are missing", debian=debian, fedora=fedora),
        tempfile.TemporaryDirectory(dir=qt) as scratch,  # /tmp may not allow running patchelf
    ):
        while missing:
            _add_libraries(missing, qt, Path(scratch))
            missing = missing_libraries(qt, platform)


def _has_fonts() -> bool:
    if os.environ.get("FONTCONFIG_FILE") or os.environ.get("FONTCONFIG_PATH"):
        return True
    folders = (Path(folder).expanduser() for folder in FONT_FOLDERS)
    return FONT_SETTINGS.is_file() and any(any(folder.rglob("*.[ot]t[fc]")) for folder in folders)


def _provide_fonts(venv: Path, site_packages: Path) -> None:
    hook, settings = site_packages / "tokenizer_explorer_fonts.pth", venv / "fonts" / "fonts.conf"
    if hook.exists() or _has_fonts():
        return
    say("Fetching fonts, as this machine has none")
    try:
        system_packages.unpack(["fonts-dejavu-core"], settings.parent, optional=MORE_FONTS)
    except system_packages.Unavailable:  # fonts may lie elsewhere, so Qt gets its chance
        say("Could not fetch fonts. If the window shows no text, install the DejaVu or Noto fonts.")
        return
    settings.write_text(OUR_FONT_SETTINGS, encoding="utf-8")
    hook.write_text(f"import os; os.environ.setdefault('FONTCONFIG_FILE', {str(settings)!a})\n")


def provide(venv: Path, platform: str) -> None:
    """Make Qt able to start with this platform plugin. It is checked on every run, in a few milliseconds."""
    if sys.platform == "linux":
        for site_packages in venv.glob("lib/python*/site-packages"):
            if (qt := site_packages / "PySide6" / "Qt").is_dir():
                _provide_libraries(qt, platform)
                _provide_fonts(venv, site_packages)
