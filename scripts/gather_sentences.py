"""Write english/sentences.conllu, from which the bundled senter learns.

It is english/train.conllu, and short passages around a full stop that is hard to judge. Some are
from model-labelled text. Others are the treebank's, with a title, an initial or a letter put in.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from random import Random
from string import ascii_lowercase, ascii_uppercase

from spacy_classic.formats.conllu import ConlluRow, Sentence, read_conllu
from spacy_classic.formats.conllu_docs import paragraphs
from spacy_classic.io.files import replacing
from spacy_classic.text.english import TITLES

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "training" / "treebanks" / "english"
SILVER = ROOT / "assets" / "english-silver" / "train"
EACH = 12  # passages for an abbreviation where it ends a sentence, and as many where it does not
LETTERS, OTHERS, NAMES = 0.25, 0.02, 0.3  # the shares of fitting places that give a passage
QUOTED = 150  # the same for a question mark, and for an exclamation mark, before a closing quote
CONTEXT = 8  # words on either side

Words = list[tuple[str, bool]]  # each with whether a space follows
Passage = tuple[Words, Words]  # up to the stop and any rest of its sentence; the next sentence


def words_of(rows: Iterable[ConlluRow]) -> Words:
    return [(row.form, row.space_after) for row in rows]


def found_passages() -> Iterator[Passage]:
    taken: Counter[tuple[str, bool]] = Counter()
    for path in sorted(SILVER.glob("*.conllu")):
        for paragraph in paragraphs(read_conllu(path, annotation=False)):
            for words, following in pairwise([*map(with_stops_joined, paragraph), []]):
                for i, (word, _) in enumerate(words):
                    is_last = i == len(words) - 1
                    if word.endswith(".") and word[0].isalpha() and (following or not is_last):
                        taken[word, is_last] += 1
                        if taken[word, is_last] <= EACH:
                            yield (
                                words[max(0, i - CONTEXT) : i + CONTEXT],
                                following if is_last else [],
                            )


def quoted_passages() -> Iterator[Passage]:
    """A question or an exclamation in quotation marks may end the sentence or not."""
    taken: Counter[tuple[str, bool]] = Counter()
    for paragraph in paragraphs(read_conllu(SILVER / "fiction.conllu", annotation=False)):
        for words, following in pairwise([*(words_of(s.words) for s in paragraph), []]):
            for i, ((mark, _), (quote, _)) in enumerate(pairwise(words), 1):
                is_last = i == len(words) - 1
                if mark in "?!" and quote == "”" and (following or not is_last):
                    taken[mark, is_last] += 1
                    if taken[mark, is_last] <= QUOTED:
                        yield words[max(0, i - CONTEXT) : i + CONTEXT], following if is_last else []


def with_stops_joined(sentence: Sentence) -> Words:
    """A full stop inside a sentence is part of a short word before it."""
    rows = sentence.words
    words = words_of(rows[:1])
    for i, (last, row) in enumerate(pairwise(rows), 2):
        touches = row.form == "." and not last.space_after and last.form.isalpha()
        if touches and len(last.form) < 7 and any(w.form.isalnum() for w in rows[i:]):
            words[-1] = (f"{last.form}.", row.space_after)
        else:
            words += words_of([row])
    return words


def made_passages(sentences: Sequence[Sentence], random: Random) -> Iterator[Passage]:
    """The stop is a token of its own in half of them, so that this tells nothing."""

    def stopped(word: str) -> Words:
        return random.choice([[(f"{word}.", True)], [(word, False), (".", True)]])

    for sentence, following in pairwise(sentences):
        rows, opener = sentence.words, following.words[0]
        words = words_of(rows)
        ends_well = len(rows) > 3 and rows[-1].form == "." and opener.form.istitle()
        if (
            ends_well
            and rows[-2].upos == "NOUN"
            and opener.upos != "PROPN"
            and random.random() < LETTERS
        ):
            noun, letter = rows[-2].form, random.choice(ascii_uppercase * 2 + ascii_lowercase)
            last = random.choice([noun, noun, noun.title(), "for", "of", "to"])
            yield [*words[-CONTEXT:-2], (last, True), *stopped(letter)], words_of(following.words)
        elif ends_well and random.random() < OTHERS:  # a name may follow these
            last, letter = random.choice([("did", "I"), ("and", "I"), ("an", "A"), ("a", "B")])
            yield [*words[-CONTEXT:-2], (last, True), *stopped(letter)], words_of(following.words)
        for i, (first, last_name) in enumerate(pairwise(rows)):
            is_name = first.upos == "PROPN" and last_name.deprel == "flat"
            if is_name and last_name.form.istitle() and random.random() < NAMES:
                initial, title = random.choice(ascii_uppercase), random.choice(TITLES["en"])[:-1]
                middle = random.choices([initial, "v", "vs"], [8, 1, 1])[0]
                given = random.choice(
                    [[words[i], *stopped(middle)], stopped(initial), stopped(title)]
                )
                yield [*words[max(0, i - CONTEXT) : i], *given, *words[i + 1 : i + CONTEXT]], []


def as_paragraph(passage: Passage) -> Iterator[Sentence]:
    for comments, words in ((["# newpar"], passage[0]), ([], passage[1][:CONTEXT])):
        rows = [
            ConlluRow(str(n), word, misc="_" if is_spaced else "SpaceAfter=No")
            for n, (word, is_spaced) in enumerate(words, 1)
        ]
        yield from [Sentence(comments, rows)] if rows else []


def main() -> None:
    gold = list(read_conllu(FOLDER / "train.conllu"))
    passages = chain(found_passages(), quoted_passages(), made_passages(gold, Random(0)))
    with replacing(FOLDER / "sentences.conllu") as file:
        for sentence in chain(gold, *map(as_paragraph, passages)):
            file.write(str(sentence).encode())


if __name__ == "__main__":
    main()
