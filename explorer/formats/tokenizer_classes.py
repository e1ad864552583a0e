"""What transformers' tokenizer classes add to a model's files. Compared with versions 4.57 and 5.27."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto


class PipelineKind(Enum):
    """The kind of pipeline that a class builds, and so which settings it reads."""

    GENERIC = auto()  # it takes the files as they are
    BYTES = auto()  # GPT-2's: add_prefix_space
    BERT = auto()  # do_lower_case, strip_accents, tokenize_chinese_chars
    LLAMA = auto()  # legacy, add_prefix_space
    GEMMA = auto()
    T5 = auto()  # extra_ids
    ALBERT = auto()  # do_lower_case, keep_accents
    DEBERTA_V2 = auto()  # do_lower_case
    CLIP = auto()
    MARIAN = auto()


@dataclass(frozen=True)
class TokenizerClass:
    pipeline: PipelineKind
    roles: Mapping[str, str] = field(default_factory=dict)  # unless a side file names others
    # The roles or spellings before and after a text. None if add_bos_token and add_eos_token decide.
    wraps: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    adds_bos: bool = False  # transformers 4's default for add_bos_token
    pattern: str = "gpt2"
    nfc: bool = False
    lowercase: bool = False  # the default for do_lower_case
    mask_takes_space: bool = False
    strips_alike: bool = True  # without a tokenizer.json, both versions still obey lstrip and rstrip alike
    needs_json: bool = False  # it is described only for a folder with a tokenizer.json
    disputed_roles: Mapping[str, str] = field(default_factory=dict)  # defaults in only one of the versions
    disputed_prefix: bool = False  # add_prefix_space is on by default in only one of the versions


def _roles(**spellings: str) -> dict[str, str]:
    return {f"{role}_token": spelling for role, spelling in spellings.items()}


_END = "<|endoftext|>"
_CLS_SEP = ("cls_token",), ("sep_token",)
_ONLY_EOS = (), ("eos_token",)
_BERT_ROLES = _roles(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]")
_ROBERTA_ROLES = _roles(bos="<s>", eos="</s>", unk="<unk>", sep="</s>", pad="<pad>", cls="<s>", mask="<mask>")
_T5_ROLES = _roles(eos="</s>", unk="<unk>", pad="<pad>")
_DEBERTA_ROLES = _roles(bos="[CLS]", eos="[SEP]") | _BERT_ROLES

_GPT2 = TokenizerClass(PipelineKind.BYTES, _roles(bos=_END, eos=_END, unk=_END))
_BERT = TokenizerClass(PipelineKind.BERT, _BERT_ROLES, _CLS_SEP, lowercase=True)
_ROBERTA = TokenizerClass(PipelineKind.BYTES, _ROBERTA_ROLES, _CLS_SEP, mask_takes_space=True)
_LLAMA = TokenizerClass(
    PipelineKind.LLAMA, _roles(bos="<s>", eos="</s>", unk="<unk>"), adds_bos=True, strips_alike=False
)
_QWEN2 = TokenizerClass(
    PipelineKind.BYTES, _roles(eos=_END, unk=_END, pad=_END), pattern="qwen2", nfc=True, strips_alike=False
)
_COHERE = TokenizerClass(
    PipelineKind.BYTES,
    _roles(bos="<BOS_TOKEN>", eos="<|END_OF_TURN_TOKEN|>", unk="<UNK>"),
    adds_bos=True,
    pattern="digits",
    nfc=True,
    needs_json=True,
    disputed_roles=_roles(sep="<SEP>", pad="<PAD>", cls="<CLS>", mask="<MASK_TOKEN>"),
)

CLASSLESS_MODEL_TYPES = (
    "mistral", "mixtral", "ministral", "phi3", "phi3_v", "phimoe", "llava", "llava_next", "vipllava", "jamba",
    "arctic", "ernie4_5", "ernie4_5_moe", "persimmon", "fuyu",
)  # fmt: skip
"""Models that use Llama's class in transformers 4. Version 5 ignores the class that their folders name."""

# By the class's name in lower case without "Tokenizer", or by the `model_type` of the models that use it.
CLASSES = {
    **dict.fromkeys(("pretrained", "tokenizersbackend"), TokenizerClass(PipelineKind.GENERIC)),
    **dict.fromkeys(("gpt2", "gpt_neo", "gptj", "codegen", "opt"), _GPT2),
    **dict.fromkeys(("gptneox", "gpt_neox"), replace(_GPT2, nfc=True)),
    "whisper": replace(_GPT2, wraps=(("<|startoftranscript|>", "<|notimestamps|>"), ("eos_token",))),
    **dict.fromkeys(("roberta", "bart", "longformer", "led", "mvp"), _ROBERTA),
    "blenderbot": replace(_ROBERTA, wraps=None, needs_json=True, disputed_prefix=True),
    "bloom": TokenizerClass(
        PipelineKind.GENERIC,
        needs_json=True,
        disputed_roles=_roles(bos="<s>", eos="</s>", unk="<unk>", pad="<pad>"),
    ),
    **dict.fromkeys(("cohere", "cohere2"), _COHERE),
    "deberta": TokenizerClass(PipelineKind.BYTES, _DEBERTA_ROLES, _CLS_SEP, mask_takes_space=True),
    **dict.fromkeys(("qwen2", "qwen3"), _QWEN2),
    **dict.fromkeys(("bert", "distilbert", "electra", "convbert", "mobilebert", "squeezebert"), _BERT),
    "layoutlm": _BERT,
    "funnel": replace(_BERT, roles=_ROBERTA_ROLES | _roles(sep="<sep>", cls="<cls>")),
    "mpnet": replace(_BERT, roles=_ROBERTA_ROLES | _roles(unk="[UNK]"), mask_takes_space=True),
    **dict.fromkeys(("llama", "codellama"), _LLAMA),
    "gemma": TokenizerClass(
        PipelineKind.GEMMA,
        _roles(bos="<bos>", eos="<eos>", unk="<unk>", pad="<pad>"),
        adds_bos=True,
        strips_alike=False,
    ),
    "t5": TokenizerClass(PipelineKind.T5, _T5_ROLES, _ONLY_EOS),
    "albert": TokenizerClass(
        PipelineKind.ALBERT, _DEBERTA_ROLES | _roles(unk="<unk>", pad="<pad>"), _CLS_SEP, lowercase=True
    ),
    "debertav2": TokenizerClass(PipelineKind.DEBERTA_V2, _DEBERTA_ROLES, _CLS_SEP),
    "clip": TokenizerClass(
        PipelineKind.CLIP,
        _roles(bos="<|startoftext|>", eos=_END, unk=_END, pad=_END),
        (("bos_token",), ("eos_token",)),
    ),
    "marian": TokenizerClass(PipelineKind.MARIAN, _T5_ROLES, _ONLY_EOS),
}
