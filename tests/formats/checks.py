"""What must hold of every encoding."""

import numpy as np


def check_spans(encoding):
    """Spans are in order and never overlap, and lie within the text."""
    starts, ends, size = encoding.starts, encoding.ends, len(encoding.data)
    assert len(starts) == len(ends) == len(encoding.ids)
    edges = np.concatenate([[0], np.column_stack([starts, ends]).ravel(), [size]])
    assert (np.diff(edges) >= 0).all(), encoding.data


def check_lossless(encoding):
    assert encoding.lossless == (encoding.tokenizer.decode(encoding.ids).encode() == encoding.data), (
        encoding.data
    )


def check_tiling(encoding):
    """For a byte-level vocabulary that changes nothing, each span holds its token's bytes."""
    tokenizer, data = encoding.tokenizer, encoding.data
    spans = [data[start:end] for start, end in zip(encoding.starts, encoding.ends, strict=True)]
    assert spans == [tokenizer.token_bytes(id) for id in encoding.ids.tolist()]
    assert b"".join(spans) == data


def ids(tokenizer, text, **options):
    encoding = tokenizer.encode(text, **options)
    check_spans(encoding)
    return encoding.ids.tolist()
