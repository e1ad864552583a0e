"""The vocabularies that we know by name. resources/catalogue.json lists them, group by group."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from explorer.base.storage import resource


class Provider(StrEnum):
    """Where an entry comes from, and so what its `source` is."""

    BUILTIN = "builtin"  # a file under resources/vocabularies
    BASELINE = "baseline"  # a key of BASELINES
    OPENAI = "openai"  # one of tiktoken's encodings
    HUB = "hub"  # a Hub id
    PRIVATE = "private"  # nowhere: `about` says why


@dataclass(frozen=True)
class Entry:
    """One vocabulary in the catalogue. An alias that ends in "*" stands for every name that begins so."""

    name: str
    title: str
    group: str
    provider: Provider
    source: str = ""
    about: str = ""
    aliases: tuple[str, ...] = ()
    gated: bool = False
    sha256: str = ""  # of a published file that gives the same ids, and so can stand in for the download
    stand_in: str = ""  # a note beside each count, if `source` is another model's vocabulary

    def answers_to(self, name: str) -> bool:
        if any(alias.endswith("*") and name.casefold().startswith(alias[:-1]) for alias in self.aliases):
            return "/" not in name  # "gpt-5-fans/model" is somebody's Hub id
        return simplified(name) in map(simplified, (self.name, self.title, *self.aliases))


def simplified(name: str) -> str:
    """The name without case, spaces, hyphens or underscores: "GPT-4o" becomes "gpt4o"."""
    return re.sub(r"[-_ ]", "", name.casefold())


@cache
def entries() -> tuple[Entry, ...]:
    groups = json.loads(resource("catalogue.json").read_bytes())
    return tuple(
        Entry(
            **row | {"provider": Provider(row["provider"]), "aliases": tuple(row.get("aliases", ()))},
            group=group,
        )
        for group, rows in groups.items()
        for row in rows
    )


def find(name: str) -> Entry | None:
    return next((entry for entry in entries() if entry.answers_to(name)), None)


def similar(name: str) -> list[str]:
    """A few names that someone who typed `name` may have meant."""
    from difflib import get_close_matches

    names = [alias for entry in entries() for alias in (entry.name, *entry.aliases) if "*" not in alias]
    begun = [alias for alias in names if name and simplified(alias).startswith(simplified(name))]
    return begun[:4] or get_close_matches(name.casefold(), names, 1, 0.7)
