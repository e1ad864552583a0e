"""What the tabs share, work off the GUI thread, and how a view refreshes."""
