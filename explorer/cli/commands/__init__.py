"""One module a subcommand, named as the user types it.

Its docstring is its help: the first line goes in the list of commands, and a part that begins "examples:"
comes last. It has `add_arguments(parser)` and `run(arguments)`, which raises `ExplorerError` to fail,
and may return an exit status of its own.
"""
