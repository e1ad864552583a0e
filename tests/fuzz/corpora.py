"""Corpus files of every type, read whole and in parts."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tempfile
from functools import cache
from pathlib import Path

import docx
import pyarrow as pa
import pytest
from pyarrow import feather

from explorer import ExplorerError
from explorer.corpus.documents import columns
from explorer.corpus.source import Corpus
from tests.analysis.chat.examples import TOOL, assistant, calls, user
from tests.corpus import samples
from tests.fuzz.mutators import mutated

TEXTS = ["The lowest", "café 雨です", 'a, "b"\nc', "", "wide " * 30]
ROWS = [{"text": text, "lang": "en" if at % 3 else "ja", "n": at} for at, text in enumerate(TEXTS * 4)]
NESTED = [{**row, "meta": {"tags": ["a"], "text": "b"}} for row in ROWS]
CHATS = [{"messages": [user(), assistant(tool_calls=calls())], "tools": [TOOL], "lang": "en"}] * 3
TABLE = [list(ROWS[0]), *(list(row.values()) for row in ROWS[:6])]
PACKERS = {
    ".gz": lambda data: gzip.compress(data, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lambda data: lzma.compress(data, preset=0),
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def write_ods(path, rows):
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="1"><text:p>{}'
    cell += '<text:s text:c="1"/></text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    body += '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    return samples.write_ods_rows(path, body)


@cache
def files():
    """Each sample's bytes, by its name."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stem, rows in ("rows", ROWS), ("nested", NESTED), ("chats", CHATS):
            table, packing = pa.Table.from_pylist(rows), "lz4" if stem == "rows" else "uncompressed"
            samples.write_jsonl(folder / f"{stem}.jsonl", rows)
            samples.write_parquet(folder / f"{stem}.parquet", rows, row_group_size=8, compression="none")
            feather.write_feather(table, folder / f"{stem}.feather", packing)
            with (
                (folder / f"{stem}.arrow").open("wb") as file,
                pa.ipc.new_stream(file, table.schema) as stream,
            ):
                stream.write_table(table, 8)
        samples.write_parquet(folder / "plain.parquet", ROWS, store_schema=False, use_dictionary=False)
        (folder / "rows.json").write_text(json.dumps(ROWS, indent=1))
        for suffix, dialect in (".csv", "excel"), (".tsv", "excel-tab"):
            csv.writer(text := io.StringIO(), dialect).writerows(TABLE * 4)
            (folder / f"rows{suffix}").write_bytes(text.getvalue().encode())
        samples.write_workbook(folder / "rows.xlsx", first=TABLE, second=[["Title"], *TABLE], hidden=TABLE)
        write_ods(folder / "rows.ods", TABLE)
        samples.write_pdf(folder / "pages.pdf", ["The lowest", "", "wide"])
        document = docx.Document()
        document.add_paragraph("The lowest\twide")
        document.add_table(1, 2).cell(0, 0).text = "雨です"
        document.save(str(folder / "body.docx"))
        made = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
    return made | {"rows.xls": (Path(__file__).parents[1] / "fixtures" / "tickets.xls").read_bytes()}


def read_damaged(rng, scratch):
    name, data = rng.choice(list(files().items()))
    suffix, pack = rng.choice(list(PACKERS.items())) if rng.random() < 0.15 else ("", bytes)
    path = scratch / f"{name}{suffix}"
    is_outside = suffix and rng.random() < 0.7
    path.write_bytes(mutated(rng, suffix, pack(data)) if is_outside else pack(mutated(rng, name, data)))
    options = {}
    if not name.endswith((".pdf", ".docx")):
        wanted = "messages" if name.startswith("chats") else rng.choice(("text", "text", ("text", "lang")))
        options = {"column": rng.choice((wanted, wanted, None)), "group": rng.choice((None, "lang", "n"))}
    if rng.random() < 0.3:
        columns(Corpus((path,)))
    whole = _read(path, options)
    if name.endswith((".jsonl", ".parquet", ".csv")) and not suffix:
        with pytest.MonkeyPatch.context() as patch:
            samples.small_batches(patch, 256, 512)
            in_parts = _read(path, options)
        if name.endswith((".jsonl", ".csv")) and isinstance(whole, list) and isinstance(in_parts, list):
            assert sorted(map(repr, in_parts)) == sorted(map(repr, whole))
    if isinstance(whole, ExplorerError):
        raise whole


def _read(path, options):
    """The documents, or the refusal."""
    try:
        documents, ledger = samples.read(path, **options)
    except ExplorerError as error:
        return error
    ledger.notes()
    return documents
