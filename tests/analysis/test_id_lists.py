import pytest

import explorer
from explorer.analysis.id_lists import decode_pasted, parse_ids


@pytest.mark.parametrize(
    "pasted",
    [
        "1 22\n333",
        "[1, 22, 333]",
        "tensor([[  1,  22, 333]], device='cuda:0')",
        "array([  1,  22, 333], dtype=int32)",
        '{"count": 3, "ids": [1, 22, 333], "spans": [[0, 1]]}',
        "{'input_ids': tensor([[1, 22, 333]]), 'attention_mask': tensor([[1, 1, 1]])}",
    ],
)
def test_ids_as_programs_print_them(pasted):
    assert parse_ids(pasted) == [1, 22, 333]


@pytest.mark.parametrize("pasted", ["", "[]", "1 -100", "1.5", "one", "[1, ..., 9]", "9" * 5000, "²"])
def test_anything_else_is_refused(pasted):
    with pytest.raises(explorer.ExplorerError, match="Copy whole numbers"):
        parse_ids(pasted)


def test_decoding_says_what_it_could_not_keep():
    tokenizer = explorer.load("bytes")
    assert decode_pasted(tokenizer, "104 105") == ("hi", "")
    assert "part of a character" in decode_pasted(tokenizer, "195")[1]
    with pytest.raises(explorer.ExplorerError, match="no token 256"):
        decode_pasted(tokenizer, "256")
