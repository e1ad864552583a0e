import io
import random

import pytest

from explorer.base import textfile
from explorer.base.charsets import CHARSETS, BinaryFile, WrongCharset, charset_title
from explorer.base.errors import ExplorerError
from explorer.base.textfile import TextFile, TextStream, open_text, read_text

AWKWARD = "top\r\n\rend\n12\u00a0kg\u2028\ufeff🦩\x85"
LOOKALIKES = ["BM is a car", "~{<:Ky2;S{#,NpJ)l6HK!#~}", '<meta charset="windows-1252">', "a +ZeVnLIqe- b"]
SENTENCES = {
    "french": "L’élève a déjà payé 5 € à la fenêtre de l’hôtel, près du théâtre où il répète.",
    "portuguese": "A informação não está disponível, mas há várias opções para você começar amanhã.",
    "polish": "Dziś pociąg się spóźnił, więc goście będą czekać na dworcu aż do późnej nocy.",
    "turkish": "Öğrenciler bugün şehirdeki küçük kütüphaneye gidip yarınki sınava çalışacaklar.",
    "russian": "Сегодня поезд опоздал, поэтому гости будут ждать на вокзале до поздней ночи.",
    "japanese": "今日は電車が遅れたので、お客さんは夜遅くまで駅で待つことになりました。\n",
    "chinese": "今天火车晚点了，所以客人们要在车站一直等到深夜才能回家。\n",
    "hindi": "आज रेलगाड़ी देर से आई इसलिए मेहमान रात तक स्टेशन पर रहेंगे।",
}


def decode_text(name, data, charset=None):
    return TextStream(name, io.BytesIO(data), charset).read()


@pytest.mark.parametrize("charset", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_only_the_first_byte_order_mark_is_not_text(charset):
    data = ("\ufeff\ufeff" + AWKWARD).encode(charset)
    expected = TextFile("\ufeff" + AWKWARD, charset, bom=True, certain=True)
    assert decode_text("a", data) == expected
    assert decode_text("a", data, charset[:6]) == expected


@pytest.mark.parametrize("text", ["", AWKWARD, "a\x04b\x04", "one\0two\n", "\x1b[1mbold\x1b[0m", *LOOKALIKES])
def test_utf8_is_read_exactly(text):
    assert decode_text("a", text.encode()) == TextFile(text, "utf-8", bom=False, certain=True)


@pytest.mark.parametrize("charset", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("language", ["french", "polish", "russian", "chinese"])
def test_utf16_without_a_mark_is_found_and_called_a_guess(language, charset):
    text = SENTENCES[language]
    assert decode_text("a", text.encode(charset), "utf-16").text == text
    assert decode_text("a", text.encode(charset)) == TextFile(text, charset, bom=False, certain=False)


@pytest.mark.parametrize(
    ("language", "charset"),
    [
        ("french", "cp1252"),
        ("portuguese", "cp1252"),
        ("polish", "cp1250"),
        ("turkish", "cp1254"),
        ("russian", "cp1251"),
        ("japanese", "cp932"),
        ("chinese", "gb18030"),
    ],
)
def test_code_pages_are_guessed_and_said_to_be(language, charset):
    text = SENTENCES[language] * 3
    assert decode_text("a", text.encode(charset)) == TextFile(text, charset, bom=False, certain=False)


def test_a_stray_byte_is_never_dropped():
    file = decode_text("a", b"caf\xe9 menu")
    assert (file.text.encode(file.charset), file.certain) == (b"caf\xe9 menu", False)
    with pytest.raises(WrongCharset, match="0xE9 at offset 3"):
        decode_text("a", b"caf\xe9 menu", "utf-8")


def test_iso_2022_jp_is_read_although_its_bytes_are_ascii():
    for text in SENTENCES["japanese"], "plain words\n" * 100_000 + SENTENCES["japanese"]:
        file = decode_text("a", text.encode("iso2022_jp"))
        assert (file.text == text, file.certain) == (True, False)


def test_damaged_utf8_is_never_read_in_silence():
    good = SENTENCES["russian"].encode()
    assert not decode_text("a", good + b"\xff" + good).certain
    with pytest.raises(WrongCharset, match=f"0xFF at offset {len(good) * 2000:,}"):
        decode_text("a", good * 2000 + b"\xff")
    with pytest.raises(WrongCharset, match=f"offset {len(good) - 3}"):
        decode_text("a", good[:-2])


@pytest.mark.parametrize(("language", "charset"), [("french", "cp1252"), ("russian", "cp1251")])
def test_the_first_accent_may_come_after_megabytes(language, charset):
    text = "plain words\n" * 200_000 + SENTENCES[language] * 3
    assert decode_text("a", text.encode(charset)).charset == charset


@pytest.mark.parametrize("charset", ["utf-8", "cp932", "euc_jp"])
def test_the_sample_may_end_inside_a_character(charset):
    for start in "", "a", "ab":
        text = start + SENTENCES["japanese"].strip() * 3000
        assert decode_text("a", text.encode(charset)).text[-99:] == text[-99:]


@pytest.mark.parametrize(
    "data",
    [random.Random(0).randbytes(3000), bytes(100), b"%PDF-1.7\n", b"\x89PNG\0\0\0\1" * 9],
    ids=range(4),
)
def test_a_binary_file_is_named_as_one(data):
    with pytest.raises(BinaryFile, match=r"a\.bin is a binary file"):
        decode_text("a.bin", data)
    assert decode_text("a.bin", data, "latin-1").text.encode("latin-1") == data


def test_encodings_go_by_the_names_that_we_show():
    for charset in CHARSETS:
        assert decode_text("a", b"", charset_title(charset)).charset == charset
    for name in ("klingon", "hex", "idna", "unicode_escape"):
        with pytest.raises(ExplorerError, match=f"no text encoding named '{name}'"):
            decode_text("a", b"", name)


def test_whatever_is_read_gives_the_same_bytes_back():
    generator = random.Random(1)
    parts = [
        b"a",
        b" ",
        b"\n",
        b"\0",
        b"\xe9",
        b"\x81",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        "é語".encode(),
        b"\xd8",
    ]
    for _ in range(300):
        data = b"".join(generator.choices(parts, k=generator.randrange(9)))
        try:
            file = decode_text("a", data)
        except (BinaryFile, WrongCharset):
            continue
        assert len(("\ufeff" * file.bom + file.text).encode(file.charset)) == len(data)


@pytest.mark.parametrize("charset", ["utf-8", "utf-16"])
def test_streaming_does_not_depend_on_where_blocks_end(monkeypatch, tmp_path, charset):
    generator = random.Random(2)
    for size in range(1, 30):
        monkeypatch.setattr(textfile, "_BLOCK_BYTES", size)
        text = "a" + "".join(generator.choices(AWKWARD, k=60))
        (tmp_path / "a").write_bytes(text.encode(charset))
        with open_text(tmp_path / "a") as stream:
            assert "".join(stream) == text
            assert list(stream.lines()) == list(io.StringIO(text, newline=""))
            assert stream.position == stream.size


def test_unreadable_paths_and_the_limit(tmp_path):
    (tmp_path / "long").write_bytes(b"a" * 2001)
    with pytest.raises(ExplorerError, match="over the limit of 2 KB"):
        read_text(tmp_path / "long", limit=2000)
    with pytest.raises(ExplorerError, match="missing: no such file"):
        read_text(tmp_path / "missing")
    with pytest.raises(ExplorerError, match="it is a folder"):
        read_text(tmp_path)
