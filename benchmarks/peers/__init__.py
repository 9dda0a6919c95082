"""The other tools, each called as its users would call it.

A function imports its own peer, so that a suite opens without the peers of its other tables. Only
`spacy_models` imports spaCy, which would otherwise count in a peer's memory.
"""
