"""A word's tokens in each letter case, with and without a space before it."""

from dataclasses import dataclass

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
