"""Rows of one character can be cut in many ways of equal score, so the last bit of each score decides."""

import pytest

from tests import vocabularies


@pytest.mark.parametrize("name", ["t5", "t5-spm"])
def test_rows_of_one_character_are_cut_as_the_owner_cuts_them(name):
    text = " ".join(character * length for character in "-=.*_0" for length in range(1, 100))
    assert vocabularies.ours(name).encode(text).ids.tolist() == vocabularies.reference(name)(text)
