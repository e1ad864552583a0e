"""A word's tokens in each letter case, with and without a space before it, and their `logit_bias`."""

import json
from dataclasses import dataclass

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, quoted
from explorer.core.tokenizer import Tokenizer

LONGEST_WORD = 32  # characters


@dataclass(frozen=True)
class NearForm:
    text: str
    ids: tuple[int, ...]
    lost: bool  # the tokens lose some of the text, so a low count is no saving


def near_forms(tokenizer: Tokenizer, word: str) -> list[NearForm]:
    """The word as it stands, in lower case, capitalised and in upper case; each bare and after a space.

    In GPT-2, "strawberry" is three tokens and " strawberry" is one. Each form is encoded by itself.
    """
    word = word.strip()
    if not 0 < len(word) <= LONGEST_WORD:
        return []
    cases = dict.fromkeys([word, word.lower(), word.capitalize(), word.upper()])
    texts = [space + case for case in cases for space in ("", " ")]
    encodings = map(tokenizer.encode, texts)
    return [
        NearForm(text, tuple(encoding.ids.tolist()), encoding.loss.lost > 0)
        for text, encoding in zip(texts, encodings, strict=True)
    ]


def ignores_case(forms: list[NearForm]) -> bool:
    """Whether a word's `near_forms` come in several cases, and all of those give the same tokens."""
    return len(forms) > 2 and all(form.ids == forms[index % 2].ids for index, form in enumerate(forms))


def logit_bias(tokenizer: Tokenizer, forms: list[NearForm], bias: int) -> tuple[str, str]:
    """A JSON object that gives `bias` to each form that is one token, and a note on what it holds.

    A longer form is left out, because a bias on its tokens would fall on other words too.
    """
    found = {form.text: _single_tokens(tokenizer, form) for form in forms}
    if not (ids := sorted(set().union(*found.values()))):
        raise ExplorerError(
            f"No form of {quoted(forms[0].text)} is one token in {tokenizer.label}, "
            "so a logit_bias for it would fall on other words too."
        )
    note = f"{counted(len(ids), 'id')} of {tokenizer.label}."
    if longer := [quoted(text) for text, single in found.items() if not single]:
        note += f" Left out, as they are not one token: {', '.join(longer)}."
    return json.dumps(dict.fromkeys(ids, bias)), note


def _single_tokens(tokenizer: Tokenizer, form: NearForm) -> set[int]:
    """SentencePiece encodes a lone "cat" as "▁cat", but a model can write its token "cat" as well."""
    spelling = form.text.replace(" ", "▁") if tokenizer.marks_spaces else form.text
    spelled = tokenizer.vocabulary.ids.get(spelling.encode())
    encoded = set(form.ids) if len(form.ids) == 1 and not form.lost else set()
    return encoded if spelled is None else encoded | {spelled}
