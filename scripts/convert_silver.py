"""Turn training/silver/web/train into Universal Dependencies, in training/silver/ud/train.

Rules first move the heads that the two schemes place differently. A tagger and a parser then learn
the rest, from the teacher's reading of the treebank's own words: they read that analysis, and give
the treebank's (Nivre and McDonald 2008). The teacher's tags reach them in NORM, and the marks of
its entities in ENT_TYPE.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from passages import ROOT, SILVER, Word, doc_of, read_docs, words_of, write_docs
from spacy_classic.dependency.templates import TEMPLATES as PARSER_TEMPLATES
from spacy_classic.formats.conllu import read_conllu
from spacy_classic.formats.conllu_docs import to_doc
from spacy_classic.io.progress import progress

TREEBANK = ROOT / "training" / "treebanks" / "english"
KNOWLEDGE = str(ROOT / "training" / "en" / "word_knowledge" / "weights.model")

TAGGER = [
    *(f"{name}[0]" for name in ("word", "lower", "shape", "suffix2", "suffix3", "tags", "cluster")),
    *(f"{name}[{i}]" for name in ("NORM", "DEP") for i in (-1, 0, 1)),
    *(f"NORM[0] {other}" for other in ("lower[0]", "DEP[0]", "tags[0]", "NORM[1]", "NORM[-1]")),
    *("NORM[0] class[0] ENT_TYPE[0]", "NORM[0] casing[0] class[0]", "NORM[0] suffix3[0]"),
    *("lower[0] DEP[0]", "lower[-1]", "lower[1]", "lower[-1] lower[0]", "lower[0] lower[1]"),
]
_PAIR = (
    "HEAD[{0}] HEAD[{1}] DEP[{0}] DEP[{1}]",
    "HEAD[{0}] HEAD[{1}] POS[{0}] POS[{1}]",
    "HEAD[{0}] HEAD[{1}] ENT_TYPE[{0}] ENT_TYPE[{1}]",
    "HEAD[{0}] DEP[{0}] TAG[{0}] POS[{1}]",
    "HEAD[{1}] DEP[{1}] TAG[{1}] POS[{0}]",
)
PARSER = [
    *PARSER_TEMPLATES[:34],
    *(template.format(*pair) for pair in (("s1", "s0"), ("s0", "b0")) for template in _PAIR),
    *(f"HEAD[{place}] DEP[{place}]" for place in ("s2", "s1", "s0", "b0", "b1")),
    *(f"HEAD[{place}] DEP[{place}] lower[{place}]" for place in ("s1", "s0", "b0")),
    *("HEAD[s0]", "HEAD[s1] HEAD[s0] HEAD[b0]", "HEAD[s0] HEAD[b0] HEAD[b1] DEP[s0] DEP[b1]"),
    *("HEAD[s0] DEP[s0] left_relations[s0]", "HEAD[s0] DEP[s0] lower[s1]", "lower[b0] lower[b1]"),
    *("DEP[s0.prev] lower[s0] DEP[s0.next]", "HEAD[s0] DEP[s0] lower[s0.start]"),
]


def promote(word: Word, children: dict[Word, list[Word]], relation: str) -> None:
    """Put a word in the place of its head, which then hangs from it with the head's other words."""
    old = word.head
    for child in children.pop(old):
        if child is not word:
            child.head = word
            children[word].append(child)
    if old.head:
        children[old.head][children[old.head].index(old)] = word
    children[word].append(old)
    word.head, old.head, word.dep, old.dep = old.head, word, f"{old.dep}>{word.dep}", relation


def roughly_ud(words: list[Word]) -> None:
    """Make content words the heads, and hang conjuncts and a person's names from the first."""
    children = defaultdict(list)
    for word in filter(lambda word: word.head, words):
        children[word.head].append(word)
    places, given = {word: i for i, word in enumerate(words)}, {word: word.dep for word in words}

    def dependents(word: Word, *relations: str) -> list[Word]:
        return [c for r in relations for c in children[word] if c.dep.partition(">")[0] == r]

    for word in reversed(words):
        if word.pos != "VERB" and (objects := dependents(word, "pobj", "pcomp")):
            promote(objects[0], children, "case")
        if word.head and word.tag == "$" and word.head.tag == "CD":
            promote(word, children, "nummod")
    for word in words:
        if word.lemma == "be" and not dependents(word, "expl"):
            predicates = dependents(word, "attr", "acomp") or dependents(word, "prep")[-1:]
            if predicates:
                promote(predicates[0], children, "cop")
        is_first_name = word.entity == "B-PERSON" and given[word] == "compound"
        if is_first_name and word.head and word.head.entity == "I-PERSON":
            promote(word, children, "flat")
    for word in words:
        is_link = word.dep == "cc" or word.text in (",", ";")
        conjuncts = dependents(word.head, "conj") if is_link else ()
        later = [conjunct for conjunct in conjuncts if places[conjunct] > places[word]]
        if later:
            word.head = min(later, key=places.__getitem__)
    for word in words:
        while word.dep.startswith("conj") and word.head and word.head.dep.startswith("conj"):
            word.head = word.head.head


def guide(doc: Doc) -> tuple[Doc, list[Word]]:
    """Return what the converter reads for one of the teacher's Docs, and the Doc's words."""
    words = words_of(doc)
    roughly_ud(words)
    guided = doc_of(words, doc.vocab)
    for token, word in zip(guided, words, strict=True):
        token.norm_, token.ent_type_ = f"{word.tag} {word.pos}", word.entity
    return guided, words


def examples(nlp: Language, split: str) -> Iterator[Example]:
    sentences = read_conllu(TREEBANK / f"{split}.conllu")
    for doc in read_docs(SILVER, nlp.vocab, f"teacher-{split}"):
        guided, group = guide(doc)[0], []
        while sum(len(sentence.words) for sentence in group) < len(doc):
            group.append(next(sentences))
        gold = to_doc(nlp.vocab, group)
        if [*map(len, gold.sents)] == [*map(len, guided.sents)] and gold.text == guided.text:
            yield Example(guided, gold)


def converter() -> Language:
    nlp, shared = spacy.blank("en"), {"knowledge": KNOWLEDGE}
    tagger = shared | {"templates": TAGGER, "epochs": 5, "dropout": 0.15, "rate": 0.15}
    parser = shared | {"templates": PARSER, "epochs": 6, "beam_epochs": 2, "rate": 0.1, "l1": 1.0}
    settings = {"overwrite": True, "morphology": False, "model": tagger}
    nlp.add_pipe("classic_crf_tagger", config=settings)
    nlp.add_pipe("classic_dep_parser", config={"overwrite": True, "beam": 4, "model": parser})
    train, dev = (list(examples(nlp, split)) for split in ("train", "dev"))
    nlp.initialize(lambda: train)
    scores = nlp.evaluate(dev)
    print("On dev:", {key: scores[key] for key in ("tag_acc", "pos_acc", "dep_las")}, flush=True)
    return nlp


def converted(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
    for doc, words in nlp.pipe(map(guide, docs), as_tuples=True, batch_size=500):
        for word, token in zip(words, doc, strict=True):
            word.tag, word.pos, word.dep = token.tag_, token.pos_, token.dep_
            word.head = None if word.dep == "ROOT" else words[token.head.i]
        yield doc_of(words, nlp.vocab)


def main() -> None:
    nlp = converter()
    docs = progress(read_docs(SILVER / "web" / "train", nlp.vocab, "text"), "converting")
    write_docs(converted(nlp, docs), SILVER / "ud" / "train", "text")


if __name__ == "__main__":
    main()
