"""Writes files of each type, and reads them back."""

import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from explorer.corpus import arrow_rows, columnar, jsonlines, part_reader, parts, running
from explorer.corpus import batch as batches
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import split
from explorer.corpus.source import Corpus


def small_batches(monkeypatch, size, part_size=None):
    for module in batches, jsonlines, arrow_rows, part_reader, columnar:
        monkeypatch.setattr(module, "BATCH_BYTES", size)
    if part_size:
        for module in jsonlines, parts, columnar, running:
            monkeypatch.setattr(module, "PART_BYTES", part_size)
        monkeypatch.setattr(jsonlines, "SMALL_BYTES", 0)


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def write_parquet(path, rows, **options):
    pq.write_table(pa.Table.from_pylist(rows), path, **options)
    return path


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_ods_rows(path, rows):
    """`rows` are the XML of one sheet's rows."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    return path


def write_pdf(path, pages, password=None):
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    writer = PdfWriter()
    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, content = writer.add_blank_page(300, 300), StreamObject()
        content.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(path)
    return path


def documents_of(reader):
    """(line, text or chat, label, group) for each document."""
    found = []
    for batch in reader:
        rest = b"".join(batch.more or ())
        contents = batch.chats or [(text + rest).decode() for text in batch.texts()]
        for at, content in enumerate(contents):
            tags = (each[at] if each else "" for each in (batch.labels, batch.groups))
            found.append((int(batch.lines[at]), content, *tags))
    return found


def read(*paths, **options):
    """The documents, and the ledger."""
    plan = split(Corpus(paths, **options))
    readers = list(map(PartReader, plan.parts))
    found = [document for reader in readers for document in documents_of(reader)]
    return found, plan.finish(reader.ledger for reader in readers)


def texts(*paths, **options):
    return [content for _, content, _, _ in read(*paths, **options)[0]]
