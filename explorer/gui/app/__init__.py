"""Start-up, the main window, its menus, the session and the open file."""
