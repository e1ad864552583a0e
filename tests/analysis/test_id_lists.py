import pytest

import explorer
from explorer.analysis.id_lists import decode_pasted, find_ids


@pytest.mark.parametrize(
    "pasted",
    [
        "1 22\n333",
        "[1, 22, 333]",
        "tensor([[  1,  22, 333]], device='cuda:0')",
        "array([  1,  22, 333], dtype=int32)",
        '{"count": 3, "ids": [1, 22, 333], "spans": [[0, 1]]}',
        "{'input_ids': tensor([[1, 22, 333]]), 'attention_mask': tensor([[1, 1, 1]])}",
        "2026-05-01 12:00:01,337 INFO [rank 0] [1/20] step 3 got [1, 22, 333] in 0.2 s",
        "INFO 05-01 log.py:41] params: P(stop_token_ids=[2]), prompt_token_ids: [1, 22, 333], x: None",
        "May  1 12:00:01 host python[4211]: tokens: 1 22 333",
        "step=3 input_ids=1,22,333 loss=0.5",
        "torch.Size([1, 3]) tensor([[1, 22, 333]])",
        "[np.int64(1), np.int64(22), np.int64(333)]",
        r'{"level": "info", "message": "{\"ids\": [1, 22, 333]}"}',
    ],
)
def test_ids_as_programs_print_them(pasted):
    assert find_ids(pasted) == ([1, 22, 333], [])


@pytest.mark.parametrize(
    ("pasted", "note"),
    [
        ("-100 1 22 -100 333", "Skipped 2 labels of -100"),
        ("labels: tensor([-100,    1,   22,  333])", "Skipped 1 label of -100"),
        ("{'labels': [-100, -100, 5, 6], 'input_ids': [1, 22, 333]}", "named “input_ids”"),
        ("worker [7] made [1, 22, 333]", "the longest was taken"),
        ("{'input_ids': [[1, 22], [333]]}", "2 rows"),
        ("[[1, 22], [333]]", "2 rows"),
    ],
)
def test_what_is_left_out_or_joined_is_named(pasted, note):
    ids, notes = find_ids(pasted)
    assert ids == [1, 22, 333] and len(notes) == 1 and note in notes[0]


@pytest.mark.parametrize(
    "pasted",
    [
        "",
        "[]",
        "1 -1",
        "1.5",
        "[1.5, 2]",
        "one",
        "ids=[1, ..., 9]",
        "9" * 5000,
        "²",
        "at 12:00 3 of 4",
        "[-100]",
    ],
)
def test_anything_else_is_refused(pasted):
    with pytest.raises(explorer.ExplorerError, match=r"Copy (whole numbers|the input ids)"):
        decode_pasted(explorer.load("bytes"), pasted)


def test_decoding_says_what_it_could_not_keep():
    tokenizer = explorer.load("bytes")
    assert decode_pasted(tokenizer, "104 105") == ("hi", "")
    assert decode_pasted(tokenizer, "[-100, 104]")[1].startswith("Skipped 1 label")
    assert "part of a character" in decode_pasted(tokenizer, "195")[1]
    with pytest.raises(explorer.ExplorerError, match="no token 256"):
        decode_pasted(tokenizer, "256")
