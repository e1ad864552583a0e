"""What the application runs: the command line, or the process that renders chat templates."""

import sys

if sys.argv[1:] == ["--chat-renderer"]:  # see explorer/analysis/chat/sandbox.py
    from explorer.analysis.chat import renderer

    renderer.main()
else:
    from explorer import cli

    sys.exit(cli.main())
