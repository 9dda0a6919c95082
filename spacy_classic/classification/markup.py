"""Taking HTML tags and character references out of a Doc, which tokenizers cut anywhere."""

import re

from spacy.tokens import Doc

_MARKUP = re.compile(r"</?[a-zA-Z][\w:-]*(\s[^<>]{0,2000})?/?>|<!--[^<>]{0,2000}-->|&#?\w{2,8};")
_PIECE = re.compile(r"\w+(?:'\w+)?|\S")


def without_markup(doc: Doc) -> Doc:
    """Return the Doc if it has no markup, or else one of its other words, lemmas and norms."""
    text, n = _MARKUP.subn(lambda match: " " * len(match[0]), doc.text)
    if not n:
        return doc
    tokens = []
    for token in doc:
        left = text[token.idx : (end := token.idx + len(token))]
        if left == token.text:
            tokens.append((left, token.lemma_, token.norm_, text[end : end + 1] == " "))
        else:
            tokens += [(piece, piece, piece.lower(), True) for piece in _PIECE.findall(left)]
    result = Doc(doc.vocab, [word for word, *_ in tokens], [space for *_, space in tokens])
    for token, (_, lemma, norm, _) in zip(result, tokens, strict=True):
        token.lemma_, token.norm_ = lemma, norm
    return result
