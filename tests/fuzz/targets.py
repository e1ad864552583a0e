"""What is fuzzed. Each target is a module whose `read_damaged(rng, scratch)` runs one case."""

import random
from importlib import import_module

from explorer import ExplorerError

TARGETS = ("vocabularies", "corpora", "weights", "requests")


def attempt(target, seed, scratch):
    """Whether the damaged input was read, rather than refused."""
    try:
        import_module(f"tests.fuzz.{target}").read_damaged(random.Random(seed), scratch)
    except ExplorerError as error:
        message = str(error).replace(str(scratch), "")
        assert len(message.splitlines()) == 1 and len(message) < 500, ascii(message[:600])
        return False
    return True
