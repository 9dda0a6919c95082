"""Write the teacher's labels into training/silver/web/{train,dev,test}, as .spacy files.

The training paragraphs are shuffled, so that any stretch of them has every genre. The teacher's
reading of the treebank joins them. It alone has morphological features.
"""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import spacy

from passages import ROOT, SILVER, Word, doc_of, read_docs, write_docs
from spacy_classic.io.progress import progress

SOURCE = ROOT / "assets" / "english-silver"


def paragraphs(path: Path) -> list[str]:
    return path.read_text("utf-8").split("# newpar\n")[1:]


def words_in(paragraph: str) -> Iterator[Word]:
    """The files are known to be sound, so this takes a tenth of the time of the full reader."""
    for sentence in filter(None, paragraph.split("\n\n")):
        rows = [line.split("\t") for line in sentence.split("\n") if line[0] != "#"]
        words = [Word(*row[1:5], row[7]) for row in rows]
        for word, (*_, head, _, _, misc) in zip(words, rows, strict=True):
            word.head = words[int(head) - 1] if head != "0" else None
            word.entity = misc.partition("NER=")[2].partition("|")[0] or "O"
            word.is_spaced = "SpaceAfter=No" not in misc
        yield from words


def main() -> None:
    vocab = spacy.blank("en").vocab
    parts = {split: paragraphs(SOURCE / f"{split}.conllu") for split in ("dev", "test")}
    files = sorted((SOURCE / "train").glob("*.conllu"))
    parts["train"] = [paragraph for path in files for paragraph in paragraphs(path)]
    Random(0).shuffle(parts["train"])
    for split, texts in parts.items():
        docs = (doc_of(list(words_in(text)), vocab) for text in progress(texts, split))
        write_docs(docs, SILVER / "web" / split, "text")
    write_docs(read_docs(SILVER, vocab, "teacher-train"), SILVER / "web" / "train", "treebank")


if __name__ == "__main__":
    main()
