"""Write `resources/unicode.json`: the character data that normalizers and splitters use.

The reference libraries each froze Unicode at a different version, sometimes one for each property. So rather
than guess the versions, this script asks the libraries what they do to every assigned character.

    python native/tools/generate_text_tables.py PYTHON

Run it with the development dependencies. PYTHON is an interpreter with tokenizers 1.0.0 and regex.
"""

import base64
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import regex

TARGET = Path(__file__).resolve().parents[2] / "resources" / "unicode.json"
EVERY = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))
ASSIGNED: list[str] = regex.findall(r"[^\p{Cn}\p{Co}]", EVERY)
SYLLABLES = range(0xAC00, 0xD7A4)
SEPARATOR, SINGLE_WORD = "<|next probe|>", "<|single word|>"
BYTES = {"type": "BPE", "merges": [], "byte_fallback": True}

# llama.cpp's tables are those of Unicode 15.1, which lacks these.
NEW_IN_16 = """897 1B4E-1B4F 1B7F 1C89-1C8A 2427-2429 31E4-31E5 A7CB-A7CD A7DA-A7DC 105C0-105F3 10D40-10D65
10D69-10D85 10D8E-10D8F 10EC2-10EC4 10EFC 11380-11389 1138B 1138E 11390-113B5 113B7-113C0 113C2 113C5
113C7-113CA 113CC-113D5 113D7-113D8 113E1-113E2 116D0-116E3 11BC0-11BE1 11BF0-11BF9 11F5A 13460-143FA
16100-16139 16D40-16D79 18CFF 1CC00-1CCF9 1CD00-1CEB3 1E5D0-1E5FA 1E5FF 1F8B2-1F8BB 1F8C0-1F8C1 1FA89 1FA8F
1FABE 1FAC6 1FADC 1FADF 1FAE9 1FBCB-1FBEF"""

Tables = dict[str, Any]


def ranges(characters: Iterable[str]) -> list[int]:
    """A set as the start and the end of each of its runs: "abcx" gives [97, 100, 120, 121]."""
    edges: list[int] = []
    for code in sorted(map(ord, characters)):
        if edges and edges[-1] == code:
            edges[-1] += 1
        else:
            edges += [code, code + 1]
    return edges


def ask(probes: list[str], model: Tables, **steps: Any) -> list[list[int]]:
    """The ids of each probe, from the installed tokenizers with this pipeline. The separator's id is 256."""
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    word = {"id": 257, "content": SINGLE_WORD, **flags, "single_word": True}
    file = {"version": "1.0", "added_tokens": [{"id": 256, "content": SEPARATOR, **flags}, word], **steps}
    vocabulary = {f"<0x{byte:02X}>": byte for byte in range(256)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tokenizer.json")
        path.write_text(json.dumps({**file, "model": {**model, "vocab": vocabulary}}), encoding="ascii")
        tokenizer = import_module("tokenizers").Tokenizer.from_file(str(path))
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    answers: list[list[int]] = [[]]
    for first in range(0, len(probes), 2000):
        for id in encoder.encode(SEPARATOR.join([*probes[first : first + 2000], ""])).ids:
            answers.append([]) if id == 256 else answers[-1].append(id)
    return answers[:-1]


def normalized(normalizer: Tables, form: str = "{}", among: list[str] = ASSIGNED) -> dict[str, str]:
    """What the normalizer makes of `form` around each character."""
    answers = ask([form.format(c) for c in among], BYTES, normalizer=normalizer)
    return {c: bytes(ids).decode() for c, ids in zip(among, answers, strict=True)}


def changed(normalizer: Tables) -> dict[str, str]:
    return {c: new for c, new in normalized(normalizer).items() if new != c and ord(c) not in SYLLABLES}


def cut_into(count: int, pre_tokenizer: Tables) -> list[int]:
    """The characters that, between two letters, make this many pieces."""
    model = {"type": "WordPiece", "unk_token": "<0x00>", "continuing_subword_prefix": "##",
             "max_input_chars_per_word": 100}  # fmt: skip
    answers = ask([f"a{c}a" for c in ASSIGNED], model, pre_tokenizer=pre_tokenizer)
    return ranges(c for c, ids in zip(ASSIGNED, answers, strict=True) if len(ids) == count)


def word_neighbours() -> list[int]:
    """The characters beside which an added token with `single_word` is not matched."""
    answers = ask([SINGLE_WORD + c for c in ASSIGNED], BYTES)
    return ranges(c for c, ids in zip(ASSIGNED, answers, strict=True) if ids[0] != 257)


def bert(**options: bool) -> Tables:
    off = dict.fromkeys(["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"], False)
    return {"type": "BertNormalizer", **off, **options}


def deleted(normalizer: Tables, among: list[str] = ASSIGNED) -> list[int]:
    return ranges(c for c, new in normalized(normalizer, among=among).items() if not new)


def form_tables(decompose: str, compose: str) -> Tables:
    """One pair of normal forms. A mark is known to a form if the form moves it past another."""
    decompositions = changed({"type": decompose})
    marks = regex.findall(r"\P{ccc=0}", EVERY)
    low, high = (
        normalized({"type": decompose}, "\u0345{}", marks),
        normalized({"type": decompose}, "{}\u0334", marks),
    )
    known = [c for c in marks if not (low[c].startswith("\u0345") and high[c].endswith("\u0334"))]
    composed = normalized({"type": compose}, among=list(decompositions))
    return {
        "decompositions": decompositions,
        "marks": ranges(c for c in known if c not in decompositions),
        "composites": ranges(c for c in decompositions if composed[c] == c),
    }


def probe_tokenizers() -> Tables:
    """Everything that differs, or might, between two versions of tokenizers."""
    canonical, compatible = form_tables("NFD", "NFC"), form_tables("NFKD", "NFKC")
    assert canonical["marks"] == compatible["marks"], "the forms no longer share one version of Unicode"
    return {
        "canonical": canonical["decompositions"],
        "compatible": {
            c: parts
            for c, parts in compatible["decompositions"].items()
            if canonical["decompositions"].get(c) != parts
        },
        "ordered marks": canonical["marks"],
        "composites": canonical["composites"],
        "lower": changed({"type": "Lowercase"}),
        "accents": deleted({"type": "StripAccents"}),
        "bert accents": deleted(bert(strip_accents=True)),
        "bert controls": deleted(bert(clean_text=True), regex.findall(r"\P{Cn}", EVERY)),
        "bert punctuation": cut_into(3, {"type": "BertPreTokenizer"}),
        "punctuation": cut_into(3, {"type": "Punctuation", "behavior": "Isolated"}),
        "digits": cut_into(3, {"type": "Digits", "individual_digits": True}),
        "word": cut_into(1, {"type": "Whitespace"}),
        "single word": word_neighbours(),
    }


def probe_graphemes() -> Tables:
    """Cluster breaks. Precompiled shows them: only in a short cluster is a mark after "²" or "™" lost."""
    model = import_module("sentencepiece.sentencepiece_model_pb2").NormalizerSpec()
    rules = import_module("sentencepiece").SentencePieceNormalizer(rule_name="nfkc")
    model.ParseFromString(rules.serialized_normalizer_spec())
    step = {
        "type": "Precompiled",
        "precompiled_charsmap": base64.b64encode(model.precompiled_charsmap).decode(),
    }

    def joined(form: str, among: Iterable[str] = ASSIGNED) -> set[str]:
        return {
            c for c, new in normalized(step, form, list(among)).items() if "\u0316" in new and c != "\u0316"
        }

    attached = joined("²\u0316{}") | {"\u0316"}
    prepend = joined("{}²\u0316")
    free = set(ASSIGNED) - attached - prepend
    extend = joined("©{}\u200d™\u0316", attached) | {"\u0316"}
    links = joined("\u0915{}\u0958\u0316", attached)
    unassigned = regex.findall(r"[\p{Cn}&&[\u2000-\u2bff\U0001f000-\U0001ffff]]", EVERY, regex.V1)
    reserved = regex.findall(r"[\p{Cn}&&\p{GCB=Control}]", EVERY, regex.V1)
    return {
        "grapheme extend": ranges(extend),
        "grapheme spacing mark": ranges(attached - extend - {"\u200d"}),
        "grapheme prepend": ranges(prepend),
        "grapheme pictograph": ranges(joined("{}\u200d™\u0316", [*free, *unassigned])),
        "grapheme consonant": ranges(joined("{}\u094d\u0958\u0316", free)),
        "grapheme links": ranges(links),
        "grapheme continues conjunct": ranges(
            (joined("\u0915\u094d{}\u0958\u0316", attached) | {"\u0316"}) - links
        ),
        "grapheme control": ranges([*regex.findall(r"[\p{GCB=Control}\r\n]", "".join(ASSIGNED)), *reserved]),
        **{
            f"grapheme {kind}": ranges(regex.findall(rf"\p{{GCB={kind}}}", EVERY)) for kind in ("L", "V", "T")
        },
    }


def standard_tables(old: Tables, recent: Tables) -> Tables:
    """What comes from the Unicode Character Database, version 16, rather than from a library's behaviour."""
    ucd = import_module("unicodedata2")
    assert ucd.unidata_version == "16.0.0"

    def having(test: Callable[[str], bool], among: Iterable[str] = EVERY) -> list[int]:
        return ranges(c for c in among if test(ucd.category(c)))

    def members(edges: list[int]) -> list[str]:
        return [
            chr(code)
            for start, end in zip(edges[::2], edges[1::2], strict=True)
            for code in range(start, end)
        ]

    def fold(character: str) -> str:
        # U+0345 would fold from a mark to a letter, and so stop taking part in canonical ordering.
        parts = ucd.normalize("NFKD", recent["compatible"].get(character, character))
        folded = "".join(c if c == "\u0345" else c.casefold() for c in parts)
        lowered = "".join(recent["lower"].get(c, c) for c in folded)
        return str(regex.sub(r"\p{White_Space}", "", ucd.normalize("NFKD", lowered)))

    letters = [c for c in ASSIGNED if ord(c) not in SYLLABLES]
    new = {
        chr(code)
        for run in NEW_IN_16.split()
        for code in range(int(run.split("-")[0], 16), int(run.split("-")[-1], 16) + 1)
    }
    gguf = [c for c in EVERY if c not in new]
    decompositions = old["canonical"] | old["compatible"]
    classes = {c: n for n in range(1, 241) for c in marks_of_class(n)}
    return {
        "combining classes": {c: classes[c] for c in sorted(classes)},
        "pairs": {
            c: "".join(chr(int(part, 16)) for part in ucd.decomposition(c).split())
            for c in sorted({*members(old["composites"]), *members(recent["composites"])})
        },
        "fold": {c: fold(c) for c in letters if fold(c) != decompositions.get(c, c)},
        "unassigned": having(lambda category: category == "Cn"),
        "new in 16": ranges(new),
        "gguf controls": having(lambda category: category in ("Cc", "Cf", "Co"), gguf),
        "gguf accents": having(lambda category: category[0] == "M", gguf),
        "gguf punctuation": having(lambda category: category[0] == "P", gguf),
        "gguf bases": {
            c: base
            for c in letters
            if c not in new and (base := ucd.normalize("NFD", c)[0]) != old["canonical"].get(c, c)[0]
        },
    }


def marks_of_class(number: int) -> list[str]:
    try:
        return list(regex.findall(rf"\p{{ccc={number}}}", "".join(ASSIGNED)))
    except regex.error:  # no character has this class
        return []


def main() -> None:
    if sys.argv[1:] == ["--probe"]:
        print(json.dumps(probe_tokenizers()))
        return
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    old = probe_tokenizers()
    recent = json.loads(
        subprocess.run([sys.argv[1], __file__, "--probe"], stdout=subprocess.PIPE, check=True).stdout
    )
    tables = old | probe_graphemes() | standard_tables(old, recent)
    for name, table in recent.items():
        if table != old[name] and isinstance(table, dict):
            # Only the differences are kept. A character that is mapped to itself is left alone.
            keys = sorted({*table, *old[name]})
            tables[f"recent {name}"] = {c: table.get(c, c) for c in keys if table.get(c) != old[name].get(c)}
        elif table != old[name]:
            tables[f"recent {name}"] = table
    lines = [
        f"{json.dumps(name)}:{json.dumps(table, separators=(',', ':'))}" for name, table in tables.items()
    ]
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii", newline="\n")


if __name__ == "__main__":
    main()
