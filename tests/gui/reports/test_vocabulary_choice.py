from explorer.gui.reports.vocabulary_choice import VocabularyChoice
from tests.gui.offline_vocabularies import vocabulary


def test_a_choice_holds_until_it_is_gone_or_the_first_changes(qtbot):
    a, b, c = map(vocabulary, ("english", "multilingual", "bytes"))
    qtbot.addWidget(box := VocabularyChoice())
    assert (box.offer([]), box.offer([a, b]), box.offer([a, b], b)) == (None, a, b)
    assert box.offer([a, c, b]) is b and box.currentText() == b.label
    assert box.offer([c, a, b]) is c
    assert (box.offer([c, a, b], b), box.offer([c, a])) == (b, c)
