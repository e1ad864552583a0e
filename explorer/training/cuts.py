"""Where a long text can be cut in two without changing its pieces, so that it can be streamed."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from explorer.base.errors import ExplorerError
from explorer.base.limits import TEXT_BYTES, describe_size
from explorer.core.patterns import Scan
from explorer.core.tokenizer import Tokenizer
from explorer.native.scan import safe_cut

_CONTEXT = 256  # bytes on each side of a cut, besides the longest added token
_TRIES = 6  # of each kind of cut in a block; a pipeline that allows none must not make reading slow
_SPACE_BETWEEN_WORDS = re.compile(rb"(?<=\S)(?: |\r?\n)(?=\S)")


def chunks_of(name: str, blocks: Iterable[bytes], pipeline: Tokenizer) -> Iterator[tuple[int, bytes, int]]:
    """Stretches of a text that `pipeline` cuts into just the pieces of the whole.

    Each comes after its offset, and before the distance from there to the next.
    """
    steps = (*pipeline.normalizers, *pipeline.splitters)
    cuttable = bool(pipeline.splitters) and all(step.local for step in steps)
    context = _CONTEXT + pipeline.longest_added
    pending: list[bytes] = []
    start = position = 0
    for block in blocks:
        if cut := _find_cut(block, pipeline, context) if cuttable and pending else None:
            yield start, b"".join([*pending, block[: cut[0]]]), position + cut[1] - start
            pending, start = [block[cut[1] :]], position + cut[1]
        else:
            pending.append(block)
        position += len(block)
        if position - start > TEXT_BYTES:
            raise ExplorerError(
                f"{name} has over {describe_size(TEXT_BYTES)} that this split gives no place to cut. "
                "Divide it into smaller files, or choose a known pattern."
            )
    if pending:
        yield start, b"".join(pending), position - start


def _find_cut(block: bytes, pipeline: Tokenizer, context: int) -> tuple[int, int] | None:
    """Where one chunk ends and the next begins. Each candidate is put to the test, since added tokens and
    normalizers have a say too."""

    def pieces(data: bytes) -> list[bytes]:
        stream = pipeline.prepare(data)
        return [stream.data[a:b] for a, b in zip(stream.starts.tolist(), stream.ends.tolist(), strict=True)]

    for end, start in _candidates(block, context, len(block) - context):
        before, after = (
            _whole_characters(block[end - context : end]),
            _whole_characters(block[start : start + context]),
        )
        if pieces(before) + pieces(after) == pieces(before + block[end:start] + after):
            return end, start
    return None


def _candidates(block: bytes, first: int, last: int) -> Iterator[tuple[int, int]]:
    at = first
    for _ in range(_TRIES):
        if at >= last or (at := safe_cut(Scan("gpt2").scanner, block, at, last)) == last:
            break
        yield at, at
    for space in islice(_SPACE_BETWEEN_WORDS.finditer(block, first, max(first, last)), _TRIES):
        yield space.start(), space.start()
        yield space.end(), space.end()
        if space[0] == b" ":  # a normalizer that puts a space before every text gives this one back
            yield space.start(), space.end()


def _whole_characters(data: bytes) -> bytes:
    return data.decode(errors="ignore").encode()
