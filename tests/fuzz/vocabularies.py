"""Vocabularies of every format, and model folders with side files."""

import json
import shutil
from functools import cache

from explorer import formats
from tests.formats import main_files, samples
from tests.formats.checks import check_spans
from tests.fuzz.mutators import VALUES, mutated, parts_of

SIDE_FILES = ("tokenizer_config.json", "added_tokens.json", "special_tokens_map.json")


@cache
def _settings():
    """The keys and values of side files."""
    folders = [main_files.generated_files(kind, seed) for kind in main_files.kinds() for seed in range(4)]
    sides = [json.loads(files[name]) for files in folders for name in files if name in SIDE_FILES]
    return [*VALUES * 4, *{json.dumps(part): part for part in parts_of(sides)}.values()]


def read_damaged(rng, scratch):
    if rng.random() < 0.5:
        files = rng.choice(list(samples.folders().values()))
        name, values = rng.choice([name for name in files if name]), VALUES
    else:
        files = main_files.generated_files(rng.choice(list(main_files.kinds())), rng.random())
        name, values = rng.choice([name for name in files if name in SIDE_FILES]), _settings()
    shutil.rmtree(folder := scratch / "model", ignore_errors=True)
    path = samples.place(folder, files | {name: mutated(rng, name, files[name], values)})
    tokenizer = formats.read(path, pattern="gpt2")
    encoding = tokenizer.encode(samples.TEXT, add_special=True)
    check_spans(encoding)
    tokenizer.decode(encoding.ids)
    for id in encoding.ids.tolist():
        tokenizer.token_text(id)
    formats.refusal(tokenizer, rng.choice(list(formats.EXPORTS)))
