# The tools come from the active environment, since mypy needs the project's dependencies:
# `pip install -e ".[lint]"`. CI runs the same hooks on every file.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --force-exclude
        language: system
        types_or: [python, pyi]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, pyi, markdown]
        require_serial: true
      - id: cython-lint
        name: cython-lint
        entry: cython-lint
        language: system
        files: \.(pyx|pxd)$
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^spacy_classic/.*\.pyi?$|^pyproject\.toml$
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: lint-imports
        language: system
        files: ^spacy_classic/.*\.py$|^pyproject\.toml$
        pass_filenames: false
