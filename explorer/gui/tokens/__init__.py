"""The Tokens tab."""

from explorer.gui.tokens.tab import TokensTab

__all__ = ["TokensTab"]
