"""Usage: fit_verifier.py SQUAD_TRAIN WIKIPEDIA_FOLDER

Print the weights of spacy_classic/qa/verification.py, which suit the bundled reader.

They learn from two kinds of question. SQuAD's are those of the paragraphs that the reader's
training held back, and a third of them lose their paragraph. Those of plain_questions.jsonl are
short, as people type them. A model wrote them and their answers from the titles of the first
Wikipedia files, and they are put to three indexes, of which one lacks those files.
"""

import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from spacy_classic.qa import Asker
from spacy_classic.qa.asking import bundled_reader
from spacy_classic.qa.model import PIECE_WORDS, pieces
from spacy_classic.qa.ranker import softmax
from spacy_classic.qa.scorer import answer_scores
from spacy_classic.qa.training import HELD_BACK
from spacy_classic.qa.verification import WEIGHTS
from spacy_classic.search import Index

FIRST_FILES, PER_PARAGRAPH, L2 = 6, 2, 0.3
Choice = tuple[np.ndarray, np.ndarray]  # the candidates' features, and which of them are right

nlp = bundled_reader()


def choice(asker: Asker, question: str, is_right: Callable[[str], bool], gone: int = -1) -> Choice:
    """Return the candidates for a question, without any from the document `gone`."""
    hits = [hit for hit in asker.retrieve(asker.formulate(question)) if hit.id != gone]
    found = asker.candidates(question, asker.rank(question, hits))
    table = np.array([features for _, features in found], float).reshape(-1, len(WEIGHTS))
    return table, np.array([is_right(answer.text) for answer, _ in found], bool)


def squad(path: Path) -> Iterator[Choice]:
    """Yield the choices for the held-back paragraphs, which training counts in pieces."""
    paragraphs: dict[str, list[dict]] = {}
    for article in json.loads(path.read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            paragraphs.setdefault(paragraph["context"], []).extend(paragraph["qas"])
    asker, n = Asker(Index.build(list(paragraphs)), nlp), 0
    for i, (text, questions) in enumerate(paragraphs.items()):
        for k, qa in enumerate(questions[:PER_PARAGRAPH] if n % HELD_BACK == 1 else ()):
            right = [answer["text"] for answer in qa["answers"]]
            gone = -1 if (i + k) % 3 else i
            yield choice(
                asker, qa["question"], lambda a, r=right: answer_scores(a, r)[1] > 0.6, gone
            )
        n += 1 if len(text.split()) < PIECE_WORDS else _pieces_with_answers(text, questions)


def _pieces_with_answers(text: str, questions: list[dict]) -> int:
    doc = nlp(text)
    words = [token for token in doc if not token.is_space]
    starts = [words[i].idx for i, _ in pieces(nlp.get_pipe("classic_qa").text(doc))]
    places = [qa["answers"][0]["answer_start"] for qa in questions]
    return len(set(np.searchsorted(starts, places, side="right")))


def plain(folder: Path) -> Iterator[Choice]:
    """Yield the choices for the short questions. A right answer has one of theirs and few words."""
    texts = [path.read_text("utf-8") for path in sorted(folder.rglob("wiki_*"))]
    lines = Path(__file__).with_name("plain_questions.jsonl").read_text("utf-8").splitlines()
    first, later = texts[:FIRST_FILES], texts[FIRST_FILES : 3 * FIRST_FILES]
    for documents in (texts, "".join(first).splitlines(), "".join(later).splitlines()):
        asker = Asker(Index.build(documents), nlp)
        for row in map(json.loads, lines):
            wanted = re.compile(
                "|".join(rf"\b{re.escape(a)}" for a in row["answers"]) or "^$", re.I
            )
            yield choice(
                asker, row["question"], lambda a, w=wanted: bool(w.search(a)) and a.count(" ") < 8
            )


def fit(choices: list[Choice]) -> np.ndarray:
    """Return the weights that make the right candidates likeliest, or no answer if none is."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = L2 * weights @ weights, 2 * L2 * weights
        for table, right in choices:
            p, wanted = (
                softmax(np.append(table @ weights, [0])),
                np.append(right, [not right.any()]),
            )
            total -= np.log(p @ wanted)
            gradient += (p - p * wanted / (p @ wanted))[:-1] @ table
        return total, gradient

    return minimize(loss, np.zeros(len(WEIGHTS)), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    learned = fit([*squad(Path(sys.argv[1])), *plain(Path(sys.argv[2]))])
    print(json.dumps(dict(zip(WEIGHTS, learned.round(2).tolist(), strict=True)), indent=4))
