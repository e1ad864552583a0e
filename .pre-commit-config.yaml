# The checks that CI runs, with the versions in .venv, so the two cannot disagree. Turn it on with
# `pre-commit install`.
repos:
  - repo: local
    hooks:
      - id: check
        name: ruff, mypy and import-linter
        entry: python3 build.py check
        language: system
        files: '\.py$|^pyproject\.toml$'
        pass_filenames: false
