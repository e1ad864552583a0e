"""build.py and the set-up behind it. `.ci/bare-machine` tries them for real."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import build
from native.tools import toolchain
from native.tools.bootstrap import environment, qt, steps, system_packages

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system packages")


@pytest.fixture
def no_programs(monkeypatch, tmp_path):
    """An empty PATH. Calling the result puts a program there that only fails."""

    def add(name):
        (tmp_path / name).write_text("#!/bin/sh\necho 'E: no network'; exit 100\n")
        (tmp_path / name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return add


@pytest.fixture
def broken_qt(tmp_path):
    """The Qt folder of an environment in which QtWidgets links to a library that no machine has."""
    import PySide6

    folder, widgets = tmp_path / "a venv/lib/python3/site-packages/PySide6/Qt", "lib/libQt6Widgets.so.6"
    (folder / "lib").mkdir(parents=True)
    original = Path(PySide6.__path__[0], "Qt", widgets).read_bytes()
    (folder / widgets).write_bytes(original.replace(b"libQt6Gui.so.6\0", b"libabsent.so.6\0"))
    return folder


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libglib-2.0.so.0", "libglib2.0-0"),
        ("libGLdispatch.so.0", "libglvnd0"),
        ("libgcc_s.so.1", "libgcc-s1"),
        ("libbz2.so.1.0", "libbz2-1.0"),
    ],
)
def test_a_library_is_named_by_its_package(library, package):
    assert system_packages.debian_package(library) == package


@linux
@pytest.mark.parametrize(
    ("compiler", "packages"), [("true", []), ("false", [toolchain.ZIG]), ("no-such-cc", [toolchain.ZIG])]
)
def test_ziglang_is_asked_for_only_if_the_compiler_is_absent_or_fails(monkeypatch, compiler, packages):
    monkeypatch.setenv("CC", compiler)
    assert toolchain.compiler_packages() == packages


@linux
def test_missing_libraries_are_found_without_ldd(broken_qt, no_programs):
    assert "libabsent.so.6" in qt.missing_libraries(broken_qt, "xcb")


@linux
@pytest.mark.parametrize(
    ("programs", "advice"),
    [
        (["apt-get", "dpkg-deb"], ["E: no network", "`sudo apt update && sudo apt install ", "libabsent6"]),
        (["dnf"], ["`sudo dnf install ", "'libabsent.so.6()(64bit)'"]),
        ([], ["libabsent6", "your package manager"]),
    ],
)
def test_where_libraries_cannot_be_fetched_one_command_is_named(
    broken_qt, no_programs, capsys, tmp_path, programs, advice
):
    for name in programs:
        no_programs(name)
    with pytest.raises(SystemExit):
        qt.provide(tmp_path / "a venv", "xcb")
    said = capsys.readouterr().err
    assert [words for words in advice if words not in said] == []


@linux
def test_pip_and_headers_that_cannot_be_fetched_are_named(no_programs, monkeypatch, capsys, tmp_path):
    no_programs("apt-get")
    monkeypatch.setattr(environment, "find_spec", lambda name: None)
    monkeypatch.setattr(environment.sysconfig, "get_path", lambda name: str(tmp_path))
    for set_up, package in [(environment.make_venv, "venv"), (environment.provide_headers, "dev")]:
        with pytest.raises(SystemExit):
            set_up(tmp_path / "venv")
        assert f"apt install python3.{sys.version_info[1]}-{package}`" in capsys.readouterr().err


def test_a_command_is_heard_only_when_it_fails(capfd):
    steps.must("greet", sys.executable, "-c", "import sys; print('a warning', file=sys.stderr)")
    assert capfd.readouterr() == ("", "")
    with pytest.raises(SystemExit):
        steps.must("greet", sys.executable, "-c", "raise SystemExit('the reason')")
    assert capfd.readouterr().err.startswith("the reason\nbuild.py: Could not greet")


def test_a_step_is_due_until_it_has_finished_with_these_inputs(tmp_path):
    def was_due(source, fails=False):
        with steps.step("core", source, venv=tmp_path) as due:
            if fails:
                raise SystemExit
            return due

    assert [was_due("a"), was_due("a"), was_due("b")] == [True, False, True]
    with pytest.raises(SystemExit):
        was_due("c", fails=True)
    assert was_due("b")


def test_it_starts_on_the_standard_library_alone():
    command = [sys.executable, "-I", "-S", build.__file__, "bench", "nonsense"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=os.sep)
    assert result.returncode == 1 and "no benchmark named 'nonsense'" in result.stderr
