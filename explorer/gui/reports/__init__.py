"""Views that draw an analysis's tables and charts."""

TEXT_VIEW = "Text"  # the title of the A/B view in Compare, in which a report opens a text
