import random

import pytest

from explorer.analysis.count.counting import CountResult
from explorer.analysis.count.ticks import Ticks
from explorer.analysis.count.tree import FileCount
from explorer.core.marks import Loss
from explorer.corpus.ledger import Ledger


@pytest.mark.parametrize("seed", range(10))
def test_every_total_is_the_sum_of_the_ticked_files(seed):
    chance = random.Random(seed)
    paths = {
        "/".join([*chance.choices(["a", "ab", "b"], k=chance.randrange(4)), f"{chance.randrange(3)}.txt"])
        for _ in range(40)
    }
    files = [FileCount(path, path, chance.randrange(50), 0, 1) for path in sorted(paths)]
    result = CountResult("root", tuple(files), Loss(), Ledger(), ())
    tree = result.tree
    nodes = [tree, *(child for folder in (tree, *tree.folders()) for child in folder.children)]

    def under(node):
        return {file for file in files if not node.path or f"{file.relative}/".startswith(f"{node.path}/")}

    ticks, wanted = Ticks(tree, {"gone/since": False}), set(files)
    for _ in range(40):
        node, on = chance.choice(chance.choice([nodes, [tree, *tree.folders()]])), chance.random() < 0.5
        ticks.set(node, on)
        wanted = wanted | under(node) if on else wanted - under(node)
        restored = Ticks(tree, ticks.choices)
        for each in nodes:
            own = wanted & under(each)
            assert (restored.tokens(each), restored.files(each)) == (sum(f.tokens for f in own), len(own))
        assert set(result.without(each.path for each in ticks.left_out()).files) == wanted
