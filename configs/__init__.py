"""The training configs. They are installed inside the package, for `spacy-classic config`."""
