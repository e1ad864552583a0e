"""The Tokens tab."""

from explorer.gui.tabs.tokens.tab import TokensTab

__all__ = ["TokensTab"]
