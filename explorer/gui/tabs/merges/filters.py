"""The controls that make a `Query`: a search box, and filters for script, kind, length and use."""

from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from explorer.analysis.vocabulary.table import Query
from explorer.analysis.vocabulary.token_classes import SCRIPTS, Content
from explorer.gui.widgets.fields import choice, choose, number
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import holding, row

_MOST_BYTES = 9999
_SEARCH_HELP = """<table cellspacing="3">
<tr><td><code>ing</code></td><td>tokens that hold this text; lower case finds any case</td></tr>
<tr><td><code>" the"</code></td><td>exactly this token</td></tr>
<tr><td><code>\\n \\t \\xe0</code></td><td>a line break, a tab, one byte</td></tr>
<tr><td><code>262</code></td><td>this id, this rank, then this text</td></tr>
<tr><td><code>id:262</code></td><td>this id alone</td></tr>
<tr><td><code>rank:100-200&nbsp;</code></td><td>these ranks</td></tr></table>"""
_REGEX_HELP = """Search with a regular expression<table cellspacing="3">
<tr><td><code>^ ?\\d{4}$</code></td><td>four digits, perhaps after a space</td></tr>
<tr><td><code>(?i)^ un.*able$&nbsp;</code></td><td>in any case</td></tr>
<tr><td><code>\\p{Han}{4}</code></td><td>four Han characters in a row</td></tr>
<tr><td><code>(.)\\1{5}</code></td><td>one character six times</td></tr></table>"""
_USES = {None: "Any use", True: "Used in this text", False: "Not used in this text"}


class Filters(QObject):
    """Its owner lays the controls out. `changed` carries the fields of the query that the user changed."""

    changed = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setAccessibleName("Search the table")
        self.search.textChanged.connect(lambda text: self._tell(search=text))
        self.regex = QCheckBox("Regex")
        self.regex.setToolTip(_REGEX_HELP)
        self.regex.toggled.connect(lambda on: self._tell(regex=on))
        self._options: dict[str, tuple[QComboBox, list[Any]]] = {}
        self.script = self._choice(
            "script", "Script", {None: "Any script", **{name: name for name in SCRIPTS}}
        )
        self.kind = self._choice(
            "content", "Kind", {None: "Any kind", **{each: each.label for each in Content}}
        )
        self.use = self._choice("used", "Use", _USES)
        self.shortest = number("Fewest bytes", 0, _MOST_BYTES, 0, "any")
        self.longest = number("Most bytes", 0, _MOST_BYTES, 0, "any")
        self.shortest.valueChanged.connect(lambda value: self._tell(shortest=value))
        self.longest.valueChanged.connect(lambda value: self._tell(longest=value))
        self.length = holding(
            row(label("Bytes", "muted"), self.shortest, label("to", "muted"), self.longest, gap=5)
        )
        self.show_query(Query())

    def show_query(self, query: Query) -> None:
        """Set the controls, without a signal."""
        with QSignalBlocker(self):
            if self.search.text() != query.search:
                self.search.setText(query.search)
            self.regex.setChecked(query.regex)
            for name, (box, values) in self._options.items():
                choose(box, values.index(getattr(query, name)))
            for field, value in ((self.shortest, query.shortest), (self.longest, query.longest)):
                if field.value() != value:
                    field.setValue(value)
        self.search.setPlaceholderText(
            r"A regular expression, such as ^ ?\d+$" if query.regex else "Search by text, id or rank"
        )
        self.search.setToolTip(_REGEX_HELP if query.regex else _SEARCH_HELP)

    def _choice(self, field: str, name: str, titles: dict[Any, str]) -> QComboBox:
        box = choice(name, dict(enumerate(titles.values())), characters=13 if field == "used" else 10)
        box.currentIndexChanged.connect(lambda at: self._tell(**{field: list(titles)[at]}))
        self._options[field] = box, list(titles)
        return box

    def _tell(self, **changes: Any) -> None:
        self.changed.emit(changes)
