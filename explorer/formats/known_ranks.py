"""The published rank files, by hash, with what the files leave out: their patterns and special tokens."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class KnownRanks:
    sha256: str
    pattern: str
    specials: Callable[[], dict[str, int]]
    roles: Mapping[str, str] = field(default_factory=lambda: {"eos_token": "<|endoftext|>"})
    adds_bos: bool = False
    nfc: bool = False
    notes: tuple[str, ...] = ()


def _run(first: int, names: Iterable[str]) -> dict[str, int]:
    return {f"<|{name}|>": id for id, name in enumerate(names, first)}


def _reserved(first: int, stop: int, group: str = "") -> list[str]:
    return [f"{group}reserved_special_token_{number}" for number in range(first, stop)]


_FIM = ["fim_prefix", "fim_middle", "fim_suffix"]


def _gpt2() -> dict[str, int]:
    return {"<|endoftext|>": 50256}


def _cl100k() -> dict[str, int]:
    return _run(100257, ["endoftext", *_FIM]) | {"<|endofprompt|>": 100276}


def _o200k() -> dict[str, int]:
    return {"<|endoftext|>": 199999, "<|endofprompt|>": 200018}


def _harmony() -> dict[str, int]:
    named = {199998: "startoftext", 199999: "endoftext", 200002: "return", 200003: "constrain",
             200005: "channel", 200006: "start", 200007: "end", 200008: "message",
             200012: "call"}  # fmt: skip
    # 200018 has two names, and an id decodes as its first.
    return _o200k() | _run(199998, (named.get(id, f"reserved_{id}") for id in range(199998, 201088)))


def _llama3() -> dict[str, int]:
    names = ["begin_of_text", "end_of_text", *_reserved(0, 2), "finetune_right_pad_id", "step_id"]
    names += [
        "start_header_id",
        "end_header_id",
        "eom_id",
        "eot_id",
        "python_tag",
        "image",
        *_reserved(2, 246),
    ]
    return _run(128000, names)


def _llama4() -> dict[str, int]:
    text, vision = "text_post_train_", "vision_"
    names = ["begin_of_text", "end_of_text", *_FIM, "header_start", "header_end", "eom", "eot", "step"]
    names += [
        *_reserved(0, 6, text),
        "python_start",
        "python_end",
        "finetune_right_pad",
        *_reserved(8, 69, text),
    ]
    names += ["image_start", "image_end", *_reserved(0, 2, vision), "tile_x_separator", "tile_y_separator"]
    names += [
        *_reserved(2, 6, vision),
        "image",
        *_reserved(6, 7, vision),
        "patch",
        *_reserved(7, 1048, vision),
    ]
    names += [*_reserved(0, 8, "reasoning_"), "reasoning_thinking_start", "reasoning_thinking_end"]
    return _run(200000, names + _reserved(0, 2048 - len(names)))


def _qwen() -> dict[str, int]:
    return _run(151643, ["endoftext", "im_start", "im_end"])


_P50K = "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069"
_O200K = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_LLAMA_ROLES = {"bos_token": "<|begin_of_text|>", "eos_token": "<|end_of_text|>"}
_LLAMA_NOTES = (
    "Reserved special tokens are named as in llama-models 0.3.0; other releases name some differently.",
    "Meta's own wrapper also cuts the text every 400,000 characters, and inside runs of over 25,000; "
    "tiktoken and this program do not.",
)

KNOWN = {
    "r50k_base": KnownRanks(
        "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930", "r50k", _gpt2
    ),
    "p50k_base": KnownRanks(_P50K, "r50k", _gpt2),
    "p50k_edit": KnownRanks(_P50K, "r50k", lambda: _gpt2() | _run(50281, _FIM)),
    "cl100k_base": KnownRanks(
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7", "cl100k", _cl100k
    ),
    "o200k_base": KnownRanks(_O200K, "o200k", _o200k),
    "o200k_harmony": KnownRanks(
        _O200K, "o200k", _harmony, {"bos_token": "<|startoftext|>", "eos_token": "<|return|>"}
    ),
    "llama3": KnownRanks(
        "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
        "llama3",
        _llama3,
        _LLAMA_ROLES,
        adds_bos=True,
        notes=_LLAMA_NOTES,
    ),
    "llama4": KnownRanks(
        "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed",
        "o200k",
        _llama4,
        _LLAMA_ROLES,
        adds_bos=True,
        notes=_LLAMA_NOTES,
    ),
    "qwen": KnownRanks(
        "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186",
        "qwen2",
        _qwen,
        nfc=True,
        notes=("Only the three special tokens that all Qwen releases share are known; each adds its own.",),
    ),
}


def recognise(sha256: str, wanted: str | None = None) -> str | None:
    """The name of the published vocabulary with this hash. If several share it, `wanted` or the first."""
    names = [name for name, known in KNOWN.items() if known.sha256 == sha256]
    return wanted if wanted in names else next(iter(names), None)
