import pytest

from explorer.base.errors import ExplorerError
from explorer.corpus.walk import list_files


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
