import random
import shutil
import subprocess
import sys

import pytest

from explorer.base.errors import ExplorerError
from explorer.corpus.walk import list_files


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets only some users make links")
def test_folders_expand_in_order_with_every_omission_listed(tmp_path):
    root = tmp_path / "corpus"
    for name in ("b.txt", "a/c.txt", ".git/config"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / "a" / "loop").symlink_to(root)
    (root / "broken").symlink_to(root / "nowhere")
    listed = list_files([root, root / "b.txt"])
    assert listed.files == (root / "a" / "c.txt", root / "b.txt")
    assert [(path.name, reason) for path, reason in listed.skipped] == [
        (".git", "hidden"),
        ("loop", "already listed"),
        ("broken", "not a regular file"),
        ("b.txt", "already listed"),
    ]
    with pytest.raises(ExplorerError, match="nowhere: no such file"):
        list_files([root / "nowhere"])


NAMES = ["a.py", "a.log", "keep.log", "build", "src", "node_modules", "a b", "é"]
PATTERNS = [
    *("*.log", "!keep.log", "build/", "/build", "!build/", "src/*", "!src/a.py", "**/src/build", "src/**"),
    *(
        "*",
        "!*/",
        "!*.py",
        "node_modules",
        "a b ",
        "é",
        "# a.py",
        "[ab].py",
        "!src",
        "\\",
        "!",
        "src/**/a.*",
        "/*",
        "*/",
        "src/**/",
        "src/*/",
        "**",
    ),
]


def relative(root, **options):
    return sorted(path.relative_to(root).as_posix() for path in list_files([root], **options).files)


def make(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, "utf-8")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_gitignore_leaves_out_what_git_does(tmp_path):
    choose = random.Random(0)

    def fill(folder, depth):
        make(folder, {".gitignore": "\n".join(choose.sample(PATTERNS, choose.randrange(5)))})
        for name in choose.sample(NAMES, 4):
            fill(folder / name, depth - 1) if depth and "." not in name else make(folder, {name: ""})

    for case in range(100):
        fill(tmp_path / str(case), 2)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    command = ["git", "ls-files", "-oz", "--exclude-per-directory=.gitignore"]
    listed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.decode()
    kept = sorted(name for name in listed.split("\0")[:-1] if not name.endswith(".gitignore"))
    assert relative(tmp_path, gitignore=True) == kept
    assert len(relative(tmp_path)) > len(kept) + 100


def test_a_folder_in_a_repository_gets_the_rules_above_it_unless_they_ignore_it(tmp_path):
    files = {"src/a.py": "", "src/a.log": "", "src/a.tmp": "", "dist/b.py": ""}
    make(tmp_path, {**files, ".gitignore": "\ufeff*.log\r\ndist/\r\n", ".git/info/exclude": "*.tmp"})
    assert relative(tmp_path / "src", gitignore=True) == ["a.py"]
    assert relative(tmp_path / "dist", gitignore=True) == ["b.py"]
    assert len(list_files([tmp_path / "src/a.log"], gitignore=True).files) == 1


def test_excludes_are_relative_to_the_folder_and_cannot_be_overridden(tmp_path):
    make(tmp_path, {"docs/a.md": "", "src/docs/b.md": "", "src/x.lock": "", "src/.gitignore": "!*.lock"})
    assert relative(tmp_path, gitignore=True, excludes=["./docs", "*.lock"]) == ["src/docs/b.md"]
    assert list_files([tmp_path / "src/x.lock"], excludes=["*.lock"]).skipped[0][1] == "excluded"
