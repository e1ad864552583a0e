# PyInstaller's recipe for the application that needs no Python. It packs the installed `explorer` wheel.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

from explorer.base.storage import resource

here = Path(SPECPATH)
analysis = Analysis(
    [str(here / "launcher.py")],
    # Commands, formats, readers and views are imported by name, and so are chardet's stages.
    hiddenimports=[*collect_submodules("explorer"), *collect_submodules("chardet"), "_cffi_backend"],
    datas=[
        *collect_data_files("explorer"),
        *collect_data_files("chardet"),
        *copy_metadata("tokenizer-explorer", recursive=True),  # holds each library's licence
    ],
    excludes=["tkinter", "setuptools", "pip", "pytest", "pyarrow.flight", "pyarrow.tests"],
)
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":  # where a program has either a console or none
    icon = str(Path(workpath, "icon.ico"))
    if not QImage(str(resource("icon.svg"))).save(icon):
        sys.exit("Qt could not convert the icon.")
    programs = [program("tokenizer-explorer", icon=icon), program("Tokenizer Explorer", icon=icon, console=False)]
else:
    programs = [program("tokenizer-explorer")]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="tokenizer-explorer", upx=False)

if sys.platform == "linux":
    import shutil

    for path in (here / "add-to-menu", here / "tokenizer-explorer.desktop", resource("icon.svg")):
        shutil.copy(path, folder.name)
