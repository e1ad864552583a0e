import os
import subprocess
import sys

import pytest

import build


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libglib-2.0.so.0", "libglib2.0-0"),
    ],
)
def test_a_missing_library_is_named_by_its_package(library, package):
    assert build.debian_package(library) == package


@pytest.mark.skipif(sys.platform != "linux", reason="the advice is Linux's")
def test_a_missing_compiler_or_venv_module_is_named_with_its_package(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("CC", "no-such-compiler")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SystemExit):
        build.require_compiler()
    assert "apt install build-essential" in capsys.readouterr().err
    monkeypatch.setattr(build, "find_spec", lambda name: None)
    with pytest.raises(SystemExit):
        build.make_venv(tmp_path / "venv")
    assert f"apt install python3.{sys.version_info[1]}-venv" in capsys.readouterr().err


def test_a_step_is_due_until_it_has_finished_with_these_inputs(tmp_path):
    def was_due(source, fails=False):
        with build.step("core", source, venv=tmp_path) as due:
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


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")
def test_missing_qt_libraries_are_named_until_they_are_installed(monkeypatch, capsys, tmp_path):
    ldd = tmp_path / "ldd"
    ldd.write_text("#!/bin/sh\necho 'libxcb-cursor.so.0 => not found\n\tlibEGL.so.1 => not found'\n")
    ldd.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(build, "VENV", tmp_path)
    for _ in range(2):
        with pytest.raises(SystemExit):
            build.require_qt_libraries("xcb")
        assert "`sudo apt install libegl1 libxcb-cursor0`" in capsys.readouterr().err
