"""Usage: ask_teacher.py [treebank] [text]

Label text with the teacher, spaCy's en_core_web_trf, which must be installed. What exists stays.

treebank: the words and sentences of the English treebank, into training/silver/teacher-*.spacy.
text: a sample of assets/english-text, into assets/english-silver. That takes five hours on a core.
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_classic.formats.conllu import ConlluRow, Sentence, read_conllu
from spacy_classic.io.files import replacing
from spacy_classic.io.progress import progress

ROOT = Path(__file__).parents[1]
TREEBANK, OUTPUT = ROOT / "training" / "treebanks" / "english", ROOT / "training" / "silver"
TEXT, SILVER = ROOT / "assets" / "english-text", ROOT / "assets" / "english-silver"
WORDS_AT_ONCE = 80  # so that a passage fits in one of the teacher's windows
SAMPLE = {  # the words that are taken of each genre
    **{"wikipedia": 950_000, "news": 915_000, "magazine": 890_000, "qa": 735_000},
    **{"fiction": 690_000, "government": 290_000, "science": 160_000, "travel": 130_000},
    "nonfiction": 80_000,
}
HELD_OUT = 0.014  # the share of paragraphs for dev, and for test


@cache
def teacher() -> Language:
    return spacy.load("en_core_web_trf")


def labelled(docs: list[Doc], title: str) -> list[Doc]:
    """Docs of like length go together, since the teacher pads them."""
    for doc in progress(teacher().pipe(sorted(docs, key=len), batch_size=8), title, len(docs)):
        doc.user_data.clear()
    return docs


def gold_passages(path: Path) -> Iterator[Doc]:
    groups: list[list[Sentence]] = [[]]
    for sentence in read_conllu(path):
        size = sum(len(each.words) for each in [*groups[-1], sentence])
        if groups[-1] and (size > WORDS_AT_ONCE or sentence.has_comment("newdoc")):
            groups.append([])
        groups[-1].append(sentence)
    for group in groups:
        words = [word for sentence in group for word in sentence.words]
        spaces = [is_spaced for sentence in group for is_spaced in _spaces(sentence)]
        starts = [word.id == "1" for word in words]
        yield Doc(teacher().vocab, [word.form for word in words], spaces, sent_starts=starts)


def _spaces(sentence: Sentence) -> Iterator[bool]:
    for token in sentence.tokens:
        yield from [False] * (len(token.range) - 1) + [token.space_after]


def label_treebank() -> None:
    for split in ("train", "dev"):
        if not (path := OUTPUT / f"teacher-{split}.spacy").exists():
            docs = labelled(list(gold_passages(TREEBANK / f"{split}.conllu")), split)
            with replacing(path) as file:
                file.write(DocBin(docs=docs).to_bytes())


def sampled(genre: str, random: Random) -> Iterator[Doc]:
    files = sorted((TEXT / genre).glob("*.txt"))
    lines = [line.split() for path in files for line in path.read_text("utf-8").splitlines()]
    random.shuffle(lines)
    wanted = SAMPLE[genre] / (1 - 2 * HELD_OUT)
    for words in lines:
        if 2 <= len(words) < 150 and wanted > 0:
            yield (doc := teacher().make_doc(" ".join(words)))
            wanted -= len(doc)


def as_conllu(doc: Doc) -> Iterator[Sentence]:
    for sent in doc.sents:
        rows = []
        for token in sent:
            head = "0" if token.dep_ == "ROOT" else str(token.head.i - sent.start + 1)
            misc = [f"NER={token.ent_iob_}-{token.ent_type_}"] if token.ent_type else []
            if not token.whitespace_ and token.i + 1 < len(doc):
                misc.append("SpaceAfter=No")
            labels = (token.lemma_, token.pos_, token.tag_, "_", head, token.dep_.lower(), "_")
            rows.append(ConlluRow(str(len(rows) + 1), token.text, *labels, "|".join(misc) or "_"))
        yield Sentence([*([] if sent.start else ["# newpar"]), f"# text = {sent.text}"], rows)


def label_text() -> None:
    if (SILVER / "test.conllu").exists():
        return
    random, parts = Random(0), {}
    for genre in SAMPLE:
        for doc in labelled(list(sampled(genre, random)), genre):
            names, weights = (f"train/{genre}", "dev", "test"), (1 - 2 * HELD_OUT, *[HELD_OUT] * 2)
            parts.setdefault(random.choices(names, weights)[0], []).extend(map(str, as_conllu(doc)))
    for name in sorted(parts, key=lambda name: name == "test"):  # which shows that all is there
        with replacing(SILVER / f"{name}.conllu") as file:
            file.write("".join(parts[name]).encode())


if __name__ == "__main__":
    for job in sys.argv[1:]:
        {"treebank": label_treebank, "text": label_text}[job]()
