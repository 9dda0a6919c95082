"""spaCy's .spacy files, written without holding them in memory.

A DocBin is one compressed msgpack map, in which each field holds the data of all the Docs. So
the fields are gathered in temporary files, and joined at the end.
"""

import gzip
import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import srsly
from spacy.attrs import IDS
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import ClassicError

MAX_FIELD_BYTES = 2**31 - 1  # what spaCy can read back: about 20 million tokens

_BYTES, _LIST, _MAP = b"\xc6", b"\xdd", b"\xdf"  # msgpack types, each with a 32-bit length
_CONSTANT_FIELDS = ("version", "attrs")
_SPELLED = ("ORTH", "TAG", "LEMMA", "NORM", "MORPH", "DEP", "ENT_TYPE", "ENT_KB_ID", "ENT_ID")


def read_docbin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """Yield the Docs of a .spacy file, or raise an error that says why it cannot be read."""
    try:
        yield from DocBin().from_disk(path).get_docs(vocab)
    except OSError as error:
        raise ClassicError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError):
        raise ClassicError(f"{path} is damaged, or is not a .spacy file.") from None


def docbin_part(docs: Iterable[Doc]) -> bytes:
    """Return the bytes of a DocBin of these Docs, which share a Vocab, for `join_docbins`.

    `DocBin.add` would spell every attribute of every token. Here each string is spelled once.
    """
    part, spans, docs = DocBin(), set[int](), list(docs)
    for doc in docs:
        part.tokens.append(doc.to_array(part.attrs))
        part.spaces.append(doc.to_array([IDS["SPACY"]]).astype(bool).reshape(-1, 1))
        part.flags.append({"has_unknown_spaces": doc.has_unknown_spaces})
        part.cats.append(doc.cats)
        part.span_groups.append(doc.spans.to_bytes())
        for span in chain.from_iterable(doc.spans.values()):
            spans.update((span.label, span.kb_id, span.id))
    if docs:
        strings, columns = docs[0].vocab.strings, [part.attrs.index(IDS[a]) for a in _SPELLED]
        ids = np.unique(np.concatenate(part.tokens)[:, columns]).tolist()
        for id in {*ids, *spans}:
            with suppress(KeyError):  # a span's id may be a mere number
                part.strings.add(strings[id])
    return part.to_bytes()


def join_docbins(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the bytes of one DocBin with the Docs of all the parts."""
    empty = _fields(docbin_part([]))
    sizes: Counter[str] = Counter()
    with ExitStack() as stack:
        names = [name for name in empty if name not in _CONSTANT_FIELDS]
        files = {name: stack.enter_context(TemporaryFile()) for name in names}
        for part in parts:
            fields = _fields(part)
            for name, file in files.items():
                value = fields[name]
                sizes[name] += len(value)
                if sizes[name] > MAX_FIELD_BYTES:
                    raise ClassicError(
                        "A .spacy file holds about 20 million tokens at most. Split the input, "
                        "or write conllu or jsonl."
                    )
                data = value if isinstance(value, bytes) else _items(value)
                file.write(gzip.compress(data, compresslevel=1))

        compressor = zlib.compressobj()
        yield compressor.compress(_header(_MAP, len(empty)))
        for name, value in empty.items():
            if name not in files:
                yield compressor.compress(_items([name, value]))
                continue
            kind = _BYTES if isinstance(value, bytes) else _LIST
            yield compressor.compress(_items([name]) + _header(kind, sizes[name]))
            files[name].seek(0)
            with gzip.open(files[name]) as gathered:
                while block := gathered.read(1 << 20):
                    yield compressor.compress(block)
        yield compressor.flush()


def _fields(part: bytes) -> dict:
    return srsly.msgpack_loads(zlib.decompress(part))


def _header(kind: bytes, length: int) -> bytes:
    return kind + struct.pack(">I", length)


def _items(values: list) -> bytes:
    """The values in msgpack, one after another."""
    packed = srsly.msgpack_dumps(values)
    return packed[{0xDC: 3, 0xDD: 5}.get(packed[0], 1) :]  # without the list's own header
