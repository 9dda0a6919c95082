"""The XML of the unified WSD evaluation (Raganato et al. 2017), and its file of keys."""

from collections.abc import Iterator
from pathlib import Path

from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import ClassicError
from ..io.files import whole_lines
from .xml import read_elements

DATA, KEYS = ".data.xml", ".gold.key.txt"
_UPOS = {".": "PUNCT", "CONJ": "CCONJ", "PRT": "PART"}


def read_unified(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    """Yield each text, with its lemmas, UPOS and senses. Further right keys are in `kb_id_`."""
    key_file = path.with_name(path.name.removesuffix(DATA) + KEYS)
    rows = filter(None, map(str.split, whole_lines(key_file, encoding, limit=10_000)))
    keys = {id: sense_keys for id, *sense_keys in rows}
    for text in read_elements(path, "text", encoding):
        tokens = [(token, i == 0) for sentence in text for i, token in enumerate(sentence)]
        tags = (token.get("pos", "X") for token, _ in tokens)
        doc = Doc(
            vocab,
            [(token.text or "").strip() or "_" for token, _ in tokens],
            lemmas=[token.get("lemma", "") for token, _ in tokens],
            pos=[_UPOS.get(tag, tag if tag in IDS else "X") for tag in tags],
            sent_starts=[is_first for _, is_first in tokens],
        )
        ids = {i: token.get("id") for i, (token, _) in enumerate(tokens) if token.tag == "instance"}
        if missing := [id for id in ids.values() if not keys.get(id)]:  # type: ignore[arg-type]
            raise ClassicError(f"{key_file} has no key for the instance {missing[0]}.")
        senses = ((i, keys[str(id)]) for i, id in ids.items())
        doc.spans["senses"] = [
            Span(doc, i, i + 1, sense_keys[0], kb_id=" ".join(sense_keys[1:]))
            for i, sense_keys in senses
        ]
        yield doc
