"""How tokenizer.json joins two texts. No count uses it, but a model trained on pairs needs it kept."""

from explorer.base.errors import ExplorerError
from explorer.core.tokenizer import Tokenizer
from explorer.formats.json_fields import Fields, expect
from explorer.formats.json_steps import leaves

FIRST, SECOND = -1, -2
PairTemplate = tuple[tuple[int, int], ...]  # see `Template.pair`
_LONGEST = 1_000


def pair_template(document: Fields) -> PairTemplate:
    """Empty if the file does not say, or says it in a way that is not known here."""
    try:
        [processor] = (
            each
            for each in leaves(document, "post_processor", "processors")
            if each.get("type", str) != "ByteLevel"
        )
        if (kind := processor.get("type", str)) != "TemplateProcessing":
            start, end = (processor.get(key, list)[1] for key in ("cls", "sep"))
            return _as_bert(start, end) if kind == "BertProcessing" else _as_roberta(start, end)
        items: list[tuple[int, int]] = []
        for item in processor.children("pair")[:_LONGEST]:
            part = item.child("Sequence" if "Sequence" in item else "SpecialToken")
            name = part.get("id", str)
            if "Sequence" in item:
                ids = [FIRST if name == "A" else SECOND]
            else:
                ids = processor.child("special_tokens").child(name).get("ids", list)[:_LONGEST]
            items += ((expect(id, int, name), part.count("type_id", 2**31)) for id in ids)
    except (ExplorerError, ValueError):
        return ()
    return tuple(items)


def pair_of(tokenizer: Tokenizer) -> PairTemplate:
    """The file's own, or else the usual one for these start and end tokens."""
    template = tokenizer.template
    unknown = [id for id, _ in template.pair if not tokenizer.vocabulary.has(id)]
    if sorted(unknown) == [SECOND, FIRST]:
        return template.pair
    if len(template.before) == len(template.after) == 1 and "cls_token" in tokenizer.roles:
        usual = _as_roberta if tokenizer.roles["cls_token"] == "<s>" else _as_bert
        return usual(template.before[0], template.after[0])
    texts = enumerate((FIRST, SECOND))
    return tuple((id, type_id) for type_id, text in texts for id in (*template.before, text, *template.after))


def _as_bert(start: int, end: int) -> PairTemplate:
    return (start, 0), (FIRST, 0), (end, 0), (SECOND, 1), (end, 1)


def _as_roberta(start: int, end: int) -> PairTemplate:
    return tuple((id, 0) for id in (start, FIRST, end, end, SECOND, end))
