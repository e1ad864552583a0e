"""What the application runs: the command line, the process that renders chat templates, or a trial."""

import re
import sys
import time


def count_in_window(file: str) -> None:
    """Open `file` in the window, print its count, and visit each tab. This shows that all was packed."""
    from PySide6.QtWidgets import QApplication, QLabel, QTabWidget

    from explorer.gui import create_window

    application = QApplication(sys.argv[:1])
    window = create_window(["builtin-english"], file)
    window.show()
    label, tabs = window.findChild(QLabel, "tokenCount"), window.findChild(QTabWidget)
    assert label and tabs
    while not (count := re.search(r"[1-9][\d,]*", label.text())):
        application.processEvents()
        time.sleep(0.01)
    for index in range(tabs.count()):
        tabs.setCurrentIndex(index)
        application.processEvents()
    window.close()
    print(count[0])


match sys.argv[1:]:
    case ["--chat-renderer"]:  # see explorer/analysis/chat/sandbox.py
        from explorer.analysis.chat import renderer

        renderer.main()
    case ["--count-in-window", file]:  # see .ci/try-application
        count_in_window(file)
    case _:
        from explorer import cli

        sys.exit(cli.main())
