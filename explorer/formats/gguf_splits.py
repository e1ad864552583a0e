"""The splits that a GGUF file can name in `tokenizer.ggml.pre`, and what else llama.cpp ties to each name."""

from explorer.core.expressions import Regex
from explorer.core.normalizers import Lowercase, Replace
from explorer.core.notes import CountNote
from explorer.core.patterns import PATTERNS, Scan
from explorer.core.splitters import Behavior, Split, split_on
from explorer.core.stream import Step

_NAMES = {
    "default": "default",
    "gpt2": "gpt-2 phi-2 mpt olmo jais trillion granite-docling jina-es jina-de jina-v1-en jina-v2-es "
    "jina-v2-de jina-v2-code roberta-bpe gigachat a.x-4.0 mellum modern-bert exaone4",
    "llama3": "llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 lfm2 jina-v5-nano dbrx smaug-bpe "
    "chatglm-bpe glm4 glm5",
    "qwen2": "qwen2 deepseek-r1-qwen stablelm2 megrez hunyuan solar-open grok-2 kormo f2llmv2 domyn-edge "
    "bailingmoe bailingmoe2 llada-moe",
    "o200k": "gpt-4o llama4 kanana2 minimax-m2 talkie inkling2 granite-embed-multi-97m",
    "tekken": "tekken pixtral nemotron-3.5-embed",
    "deepseek-v3": "deepseek-v3 hunyuan-dense joyai-llm hy_v4",
    "starcoder": "starcoder refact command-r smollm codeshell exaone minerva-7b mellum2",
    "bloom": "bloom poro-chat gpt3-finnish",
    "tiny_aya": "tiny_aya cohere2moe",
    "lines": "gemma4 granite-embed-multi-311m sarvam-moe domyn-small",
}

# The names that add a start token unless the file says otherwise, and those that add it whatever it says.
ADDS_BOS = {"llama3", "llama-v3", "llama-bpe", "falcon3", "falcon-h1", "midm-2.0", "lfm2", "jina-v5-nano",
            "tekken", "pixtral", "tekken-num3", "nemotron-3.5-embed", "chameleon"}  # fmt: skip
FORCES_BOS = {"gemma4", "granite-embed-multi-311m"}
LOOKS_UP_LINE_BREAKS = FORCES_BOS | {"mmbert"}
NO_DEFAULT_BOS = {"chatglm-bpe", "glm4", "glm5", "inkling2"}
LOOKS_UP_PIECES = ADDS_BOS - {"chameleon"} | {"glm4", "glm5", "minicpm5", "youtu", "inkling2",
                                              "granite-embed-multi-97m"}  # fmt: skip
# The names whose tokens are characters, not bytes. The first set spells a space as "▁".
MARKS_SPACES = {*_NAMES["lines"].split(), "mmbert"}
CHARACTER_LEVEL = MARKS_SPACES | {"soprano", "whitespace"}

_CONTRACTION = "'(?:[sStTmMdD]|[rR][eE]|[vV][eE]|[lL][lL])"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SYMBOLS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_NUMBER, _NUMBERS, _TRIPLES = r"\p{N}", r"\p{N}+", "[0-9][0-9][0-9]"
_TRIPLE_FROM_RIGHT = r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))"
_BLOOM = " ?[^(\\s|.,!?\u2026\u3002\uff0c\u3001\u0964\u06d4\u060c)]+"
_LINES = Split("\n", Behavior.CONTIGUOUS)

# llama.cpp has no classes for capital and small letters. Where a model's own pattern has them, it takes
# any letter for both, or knows the case of ASCII letters only.
_CASELESS_WORD = rf"{_LEAD}[\p{{L}}\p{{M}}]+(?:{_CONTRACTION})?"
_CAPITAL, _SMALL = r"[\p{L}\p{M}&&[^a-z]]", r"[\p{L}\p{M}&&[^A-Z]]"
_ASCII_CASED_WORD = f"{_LEAD}{_CAPITAL}*{_SMALL}+|{_LEAD}{_CAPITAL}+{_SMALL}*"

_HAN = (
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ebef\U0002f800-\U0002fa1f"
)
_DEEPSEEK_ASIAN = "[\u0800-\u9fa5\uac00-\ud7ff&&\\S]+"
_DEEPSEEK_LETTERS = (
    "A-Za-z\xb5\xc0-\xd6\xd8-\xf6\xf8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af\u0370-\u0373\u0376\u0377"
    "\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03f5\u03f7-\u0481\u048a-\u052f"
    "\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd\u1c90-\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77"
    "\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d"
    "\u1f5f-\u1f7d\u1f80-\u1fb4\u1fb6-\u1fbc\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb"
    "\u1fe0-\u1fec\u1ff2-\u1ff4\u1ff6-\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128"
    "\u212a-\u212d\u212f-\u2134\u2139\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b\u2c7e-\u2ce4"
    "\u2ceb-\u2cee\u2cf2\u2cf3\ua640-\ua66d\ua680-\ua69b\ua722-\ua76f\ua771-\ua787\ua78b-\ua78e\uab70-\uabbf"
    "\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a\uff41-\uff5a\U00010400-\U0001044f\U000104b0-\U000104d3"
    "\U000104d8-\U000104fb\U00010c80-\U00010cb2\U00010cc0-\U00010cf2\U000118a0-\U000118df"
    "\U0001e900-\U0001e943"
)
_AFMOE_ASIAN = (
    "[\u0e40-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u2f00-\u2fdf\u3040-\u30ff\u3400-\u4dbf"
    "\u4e00-\ufaff\uff65-\uff9f]+"
)
_YOUTU_ASIAN = (
    "[\uac00-\ud7a3\u3131-\u318e]+|[\u2014\u2018\u2019\u201c\u201d\u2026\u3001-\u303f\ufe30-\ufe4f\uff01\uff0c"
    f"\uff1a\uff1b]+|[\u3105-\u312f]+|{PATTERNS['ds2']}"
)
_JAIS_SPACES = "|".join(rf"\s{{{count}}}(?!\S)" for count in (512, 256, 128, 64, 32, 16, 8, 4, "1,2"))


def _any(*alternatives: str) -> str:
    return "|".join(alternatives)


# Each item cuts the pieces of the one before, and keeps the text that it does not match. An item is the
# name of one of `PATTERNS`, a regex, a regex that is cut only after its matches (in a list), or a step.
_SPLITS: dict[str, tuple[str | list[str] | Step, ...]] = {
    **{name: (name,) for name in ("gpt2", "llama3", "qwen2", "qwen35", "o200k", "tekken")},
    "default": (r"[\p{P}$+<=>^~|]+", "gpt2", _NUMBERS, _TRIPLES),
    "falcon": (r"[\p{P}$+<=>^~|`]+", "gpt2", _TRIPLES),
    "starcoder": (_NUMBER, "gpt2"),
    "bloom": (_BLOOM,),
    "viking": (_BLOOM, _NUMBER),
    "minicpm5": ("ds1", "llama3"),
    "laguna": (_LINES, "qwen2"),
    "deepseek-v3": ("ds1", "ds2", "ds3"),
    "deepseek-coder": (r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _DEEPSEEK_ASIAN, _NUMBER),
    "deepseek-llm": (
        r"[\r\n]", rf"\s?[{_DEEPSEEK_LETTERS}]+",
        "\\s?[!-/:-~\uff01-\uff0f\uff1a-\uff5e\u2018-\u201f\u3001\u3002]+", r"\s+\z",
        _DEEPSEEK_ASIAN, _NUMBERS,
    ),
    "spark2_5": ("ds1", "ds2", PATTERNS["ds3"].replace(r"[\r\n]*|\s*[\r\n]+", r"|[\r\n]"), _NUMBER),
    "afmoe": ([_TRIPLE_FROM_RIGHT], _AFMOE_ASIAN, "ds3"),
    "superbpe": (_NUMBERS, "(?=(?:[0-9]{3})+(?![0-9]))"),
    "zonos3": (r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)",),
    "chameleon": (
        "<sentinel:[0-9]+>", "IMGIMG[A-I]{1,4}Z", r"[\t\n]| {4}| {2}", _NUMBER,
        r"[\p{P}!-/:-@\[-`{-~]", "gpt2",
    ),
    "ufakzeka": (_any(_LEAD + r"\p{L}+", _NUMBER, _SYMBOLS + r"[\r\n]*", _SPACES),),
    "seed-coder": (_any(_CONTRACTION, _LEAD + r"\p{L}+", _NUMBER, _SYMBOLS, _SPACES),),
    "jais-2": (
        _any(_CONTRACTION, _LEAD + r"\p{L}+", r"\p{N}{1,3}", _SYMBOLS + r"[\r\n]*|\s*[\r\n]+",
             _JAIS_SPACES, r"\s"),
    ),
    "exaone-moe": (
        _any(_CONTRACTION, _LEAD + r"\p{L}\p{M}*(?: ?\p{L}\p{M}*)*", _NUMBER,
             _SYMBOLS + r"[\r\n/]?", _SPACES),
    ),
    "k2-horizon": (
        _any(_CONTRACTION, _LEAD + r"[\p{L}\p{M}\u200c\u200d]+", r"\p{N}{1,3}",
             _SYMBOLS + r"[\r\n]*", _SPACES),
    ),
    "kimi-k2": (
        _any(f"[{_HAN}]+", rf"{_LEAD}[\p{{L}}&&[^{_HAN}]]+(?:{_CONTRACTION})?", r"\p{N}{1,3}",
             _SYMBOLS + r"[\r\n]*", _SPACES),
    ),
    "flint": ("ds1", "ds2", _any(_CASELESS_WORD, r" ?[\p{P}\p{S}]+[\r\n]*", _SPACES)),
    "youtu": (_YOUTU_ASIAN, _any(_CASELESS_WORD, _NUMBER, _SYMBOLS + r"[\r\n/]*", _SPACES)),
    "tiny_aya": ([_TRIPLE_FROM_RIGHT], _any(_CASELESS_WORD, r"\p{N}{1,3}", _SYMBOLS + r"[\r\n/]*", _SPACES)),
    "tekken-num3": (_any(_ASCII_CASED_WORD, _TRIPLE_FROM_RIGHT, _SYMBOLS + r"[\r\n/]*", _SPACES),),
    "lines": (_LINES,),
    "mmbert": (_LINES, Split("▁", Behavior.MERGED_WITH_NEXT)),
    "soprano": (_NUMBER, r"\s+|[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+"),
    "whitespace": (r"\S+",),
}  # fmt: skip

SPLIT_OF = {split: split for split in _SPLITS if split not in _NAMES} | {
    pre: split for split, names in _NAMES.items() for pre in names.split()
}
"""Every name that llama.cpp knows, with the name of the split that it shares with others."""

NOTES = {
    "default": CountNote(
        "The file names no split, so llama.cpp's default is used. The model's own tokenizer may cut "
        "numbers, punctuation and contractions differently; its tokenizer.json would settle it."
    ),
    **dict.fromkeys(
        ("kimi-k2", "flint", "youtu", "tiny_aya", "afmoe", "tekken-num3"),
        CountNote(
            "These are llama.cpp's ids. It only approximates this model's split, so the model's own "
            "tokenizer can give others."
        ),
    ),
    **dict.fromkeys(
        ("o200k", "tekken"),
        CountNote(
            "The split is the model's own. llama.cpp approximates it, and can give other ids for words "
            "with combining marks, or with capitals outside ASCII."
        ),
    ),
}
"""For the splits where llama.cpp cuts ordinary text unlike the model's own tokenizer."""


def splitters(pre: str) -> tuple[Step, ...]:
    return tuple(map(_step, _SPLITS[SPLIT_OF[pre]]))


def _step(item: str | list[str] | Step) -> Step:
    if isinstance(item, list):
        return Split(Regex(item[0]), Behavior.MERGED_WITH_PREVIOUS)
    if isinstance(item, str):
        return Scan(item) if item in PATTERNS else split_on(Regex(item))
    return item


def normalizers(pre: str) -> tuple[Step, ...]:
    """What llama.cpp does to the text before it applies the split of this name."""
    if pre == "nemotron-3.5-embed":
        return Replace("[\u200c", "["), Replace("<\u200c", "<")
    if pre == "soprano":
        return Replace(Regex(r"\s+"), " "), Lowercase()
    if pre == "mmbert":  # each line starts with a marker
        return Replace(" ", "▁"), Replace(Regex(r"(?<![^\n])(?=[^\n▁])"), "▁")
    return (Replace(" ", "▁"),) if pre in MARKS_SPACES else ()
