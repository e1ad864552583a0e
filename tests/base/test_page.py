import random
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from explorer.base.colors import LIGHT_SERIES
from explorer.base.page import PAGE_ROWS, Page
from explorer.base.report import Chart, Column, Series, Table
from explorer.base.svg_charts import chart_svg

MARKUP = '"><img src=x>&amp;'


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def page_of(text):
    table = Table(
        text, (Column(text, help=f"See {text}"), Column("Tokens", ",")), [(text, 1200)], best={(0, 1)}
    )
    series = (Series(text, [3, 1]),)
    charts = Chart(text, text, series, [text, "b"], title=text), Chart(text, text, series, edges=[0, 5, 10])
    return Page(text, text, [text], [table, *charts], [text], [table])


@pytest.mark.parametrize("form", [Page.html, Page.fragment])
def test_text_stays_text_and_nothing_is_loaded(form):
    marked, plain = Parsed(form(page_of(MARKUP))), Parsed(form(page_of("PLAIN")))
    assert (marked.tags, marked.attributes) == (plain.tags, plain.attributes)
    assert marked.text == plain.text.replace("PLAIN", MARKUP)
    assert (
        "svg" in plain.tags and not {"script", "link"} & plain.tags and not {"src", "href"} & plain.attributes
    )
    assert "✓ 1,200" in plain.text and "open" in plain.attributes


def test_a_long_table_says_what_it_leaves_out_and_any_file_name_can_be_saved(tmp_path):
    table = Table("Files", (Column("Name"),), [("caf\udce9",)] * (PAGE_ROWS + 5))
    Page("", "Fits", [], [], lists=[table]).save(tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text("utf-8")
    assert text.count("caf\\udce9") == PAGE_ROWS and "not shown: 5" in text
    assert "1,005 rows</summary>" in text and "open" not in Parsed(text).attributes


@pytest.mark.parametrize("seed", range(30))
def test_every_bar_is_in_the_picture_in_its_own_colour(seed):
    chance = random.Random(seed)
    bins, most = chance.randint(1, 40), chance.choice([0, 1, 7, 10**9])
    edges = sorted(chance.sample(range(1, chance.choice([50, 10**7])), bins + 1))
    series = tuple(Series(name, [chance.randint(0, most) for _ in range(bins)], median=0) for name in "abcde")
    shape = chance.choice(
        [{"edges": edges, "logarithmic": seed % 2}, {"categories": list(map(str, edges[1:]))}]
    )
    picture = ElementTree.fromstring(chart_svg(Chart("x", "y", series, **shape), {"a": 7}))
    _, _, width, height = map(float, picture.get("viewBox").split())
    bars = [bar for bar in picture.iter("rect") if re.match(r".: ", bar[0].text)]
    assert len(bars) == sum(bool(value) or "categories" in shape for each in series for value in each.values)
    for bar in bars:
        x, y, wide, high = (float(bar.get(name)) for name in ("x", "y", "width", "height"))
        assert 0 <= x <= x + wide <= width and 0 <= y <= y + high <= height
        assert LIGHT_SERIES[{"a": 7, "b": 1, "c": 2, "d": 3, "e": 4}[bar[0].text[0]]] in bar.get("style")
