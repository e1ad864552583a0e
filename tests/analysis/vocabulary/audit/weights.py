"""Small safetensors files in which known tokens are under-trained."""

import json

import numpy as np

_STORED = {
    "F32": "<f4",
    "F16": "<f2",
    "F64": "<f8",
}
SUSPECTS = [5000, 700, 3000]  # the worst first


def save(path, tensors, dtype="F32"):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        stored = (
            (values.astype("<f4").view("<u4") >> 16).astype("<u2")
            if dtype == "BF16"
            else values.astype(_STORED[dtype])
        )
        header[name] = {
            "dtype": dtype,
            "shape": values.shape,
            "data_offsets": [len(data), len(data) + stored.nbytes],
        }
        data += stored.tobytes()
    encoded = json.dumps(header).encode()
    path.write_bytes(len(encoded).to_bytes(8, "little") + encoded + data)
    return path


def random_rows(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 32))


def tied_rows(tokenizer, spare=0):
    """The suspects point nearly the way of the bytes that UTF-8 never uses. Theirs are the longest rows."""
    rows = random_rows(len(tokenizer) + spare)
    rows[[tokenizer.vocabulary.ids[bytes([byte])] for byte in (0xC0, 0xC1, *range(0xF5, 0x100))]] = 1
    rows[SUSPECTS] = 5 + np.array([[0.3], [0.8], [1.5]]) * rows[0]
    return rows


def untied_rows(tokenizer):
    rows = random_rows(len(tokenizer))
    rows[SUSPECTS] *= np.array([[0.01], [0.05], [0.2]])
    return rows
