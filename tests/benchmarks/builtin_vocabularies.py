"""The recipe of resources/vocabularies/. Debian's updates to the packages can change a few late merges."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import explorer
from explorer.base.storage import resource, write_atomically
from tests.benchmarks.corpus import MB, Sources, corpora, flat, read, take

SPECIAL = "<|endoftext|>"

# LibreOffice's language code: (megabytes, the handbook's translation, a package of sayings)
LANGUAGES = {
    "de": (1.5, "de-DE", "de"), "fr": (1.5, "fr-FR", None), "es": (1.5, "es-ES", "es"),
    "pt-br": (1.3, "pt-BR", "br"), "it": (1.3, "it-IT", "it"), "nl": (0.7, "nl-NL", None),
    "pl": (0.7, "pl-PL", None), "cs": (0.6, "cs-CZ", "cs"), "sv": (0.5, "sv-SE", None),
    "ro": (0.4, None, None), "fi": (0.4, None, None), "hu": (0.4, None, None), "tr": (0.7, "tr-TR", None),
    "id": (0.7, "id-ID", None), "vi": (0.7, "vi-VN", None), "uk": (0.7, None, None),
    "el": (0.7, "el-GR", None), "he": (0.6, None, None), "th": (0.7, None, None), "am": (0.3, None, None),
}  # fmt: skip
SAYINGS = {"de": "de/zitate", "es": "es/*.fortunes", "br": "brasil", "it": "it/[dl]e*", "cs": "cs/klasik-cz"}


def sayings_of(sources: Sources, code: str) -> Iterator[str]:
    for path in sources.files(f"fortunes-{code}/usr/share/games/fortunes/{SAYINGS[code]}"):
        if path.suffix != ".dat":
            # Less the lines that name who said it, which would teach the vocabulary a few names.
            yield from map(flat, re.sub(r"(?m)^\s+--.*", "", read(path)).split("\n%\n"))


def other_languages(scratch: Path) -> str:
    """What the benchmark's multilingual corpus lacks: the Latin script, and a few more."""
    packages = [
        *(f"libreoffice-l10n-{code}" for code in LANGUAGES),
        *(f"fortunes-{code}" for code in SAYINGS),
    ]
    sources = Sources(scratch, ["debian-handbook", *packages])
    english = set(sources.handbook("en-US"))  # a translation keeps the paragraphs that it has not reached
    parts = []
    for code, (megabytes, handbook, sayings) in LANGUAGES.items():
        everyday = sayings_of(sources, sayings) if sayings else ()
        prose = (text for text in sources.handbook(handbook) if text not in english) if handbook else ()
        parts.append(take(megabytes / 2, everyday, end="\n"))
        parts.append(take(megabytes - len(parts[-1].encode()) / MB, prose, sources.messages(code), end="\n"))
    return "".join(parts)


def sample(path: Path, every: int) -> str:
    """One run of 200 lines in every few, so that all parts of a corpus are in it."""
    lines = path.read_bytes().decode().split("\n")
    return "".join(line + "\n" for number, line in enumerate(lines) if number // 200 % every == 0)


def build(name: str, texts: list[str], size: int, pattern: str, scratch: Path) -> None:
    paths = [scratch / f"{name}-{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    tokenizer = explorer.train(paths, size, pattern, special_tokens=[SPECIAL], encoding="utf-8")
    tokenizer.save(scratch / f"{name}.json")
    content = json.loads((scratch / f"{name}.json").read_bytes())
    content["model"]["merges"] = [
        " ".join(pair) for pair in content["model"]["merges"]
    ]  # the shorter spelling
    compact = json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"
    write_atomically(resource("vocabularies") / f"{name}.json", compact.encode())
    print(f"{name}: {size:,} tokens from {sum(path.stat().st_size for path in paths) / MB:.1f} MB")


def rebuild() -> None:
    english, code, multi = corpora().values()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        build("english", [sample(english, 1), sample(code, 20)], 8_192, "gpt2", scratch)
        texts = [sample(english, 2), sample(code, 5), sample(multi, 1), other_languages(scratch)]
        build("multilingual", texts, 32_768, "o200k", scratch)


if __name__ == "__main__":
    rebuild()
