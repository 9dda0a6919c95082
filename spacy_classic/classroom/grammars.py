"""A parser for a grammar in a string."""

import spacy

from ..constituency import CFGParser


def read_grammar(text: str) -> CFGParser:
    """Return a `classic_cfg_parser` with this grammar, which cuts a string at its spaces."""
    tokenizer = {"@tokenizers": "spacy_classic.Pretokenized.v1"}
    parser = spacy.blank("xx", config={"nlp": {"tokenizer": tokenizer}}).add_pipe(CFGParser.factory)
    assert isinstance(parser, CFGParser)
    parser.set_grammar(text)
    return parser
