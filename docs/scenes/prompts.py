"""The pictures of prompts.md."""

import json
import uuid

from explorer.gui.inspector.encoding_refresher import EncodingRefresher

_ORDERS = [
    {"id": str(uuid.uuid5(uuid.NAMESPACE_URL, item)), "item": item} for item in ("jam", "tea", "bread")
]
_PROMPT = f"""# Role
You are a helpful, friendly and very knowledgeable support assistant.
Please always try to keep your answers short.
Refunds are explained at https://example.com/help/refunds?lang=en.

# Orders
{json.dumps(_ORDERS, indent=2)}"""


def _costs(stage):
    page = stage.show("Tokens", _PROMPT, "gpt-4o").inspector.show_page("Where tokens go")
    while not all(each.current for each in page.findChildren(EncodingRefresher)):
        stage.settle()
    return page


def prompt_costs(stage):
    next(bar for bar in _costs(stage).bars.shown if bar.share.name.startswith("UUIDs")).click()


def prompt_changes(stage):
    _costs(stage).cards.shown[0].button.click()
    text = stage.workspace.text.string().replace(", friendly and very knowledgeable", "")
    stage.workspace.set_text(text.replace("Please always try to keep your", "Keep"))
    stage.window.tokens.pin.changes_button.click()
