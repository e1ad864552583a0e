"""Where a chat template comes from: a vocabulary, a file, or the user's own Jinja source."""

import os
from collections.abc import Sequence
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.limits import MB
from explorer.base.report import one_line
from explorer.base.textfile import STANDARD_INPUT, read_text
from explorer.core.tokenizer import Tokenizer

DEFAULT, TOOL_USE = "default", "tool_use"
_MAX_FILE_BYTES = 10 * MB


def read_template(path: Path | str) -> str:
    template = read_text(path, limit=_MAX_FILE_BYTES).text
    bare = template.lstrip()
    if '"chat_template"' in template and bare.startswith("{") and bare[1] not in "%{#":
        raise ExplorerError(
            f"{path} is JSON, not a Jinja template. Open its folder as the vocabulary instead."
        )
    if "messages" not in template:
        raise ExplorerError(f"{path} is no chat template: it never uses `messages`. Choose a Jinja template.")
    return template


def chosen_template(given: str | os.PathLike[str] | None, tokenizers: Sequence[Tokenizer]) -> str | None:
    """A file is read. Jinja source and the name of a vocabulary's template stay as they are."""
    if not isinstance(given, str):
        return None if given is None else read_template(os.fspath(given))
    names = dict.fromkeys(name for each in tokenizers for name in named_templates(each))
    if given in names:
        return given
    if given == STANDARD_INPUT or os.path.exists(given):  # noqa: PTH110 - Path.exists raises for a long name
        return read_template(given)
    if "{" in given:
        return given
    choices = f", or one of: {one_line(', '.join(names), 200)}" if names else ""
    raise ExplorerError(
        f'There is no file and no chat template named "{one_line(given, 200)}". Choose a Jinja file{choices}.'
    )


def named_templates(tokenizer: Tokenizer) -> dict[str, str]:
    own = {} if tokenizer.chat_template is None else {DEFAULT: tokenizer.chat_template}
    return {**own, **tokenizer.chat_templates}
