"""People's ratings of how alike words are."""

from harness.results import Row
from spacy_classic.vectors import Vectors

from . import find, scratch


def word_similarity(vectors: Vectors) -> Row:
    """Our defaults were chosen on MEN's odd lines, so the even ones are scored."""
    folder, men = find("assets/word-similarity"), scratch("vectors") / "men.txt"
    men.write_text("\n".join((folder / "EN-MEN-TR-3k.txt").read_text().splitlines()[1::2]))
    files = {
        "WordSim": folder / "EN-WS-353-ALL.txt",
        "SimLex": folder / "EN-SIMLEX-999.txt",
        "MEN": men,
    }
    return {name: 100 * vectors.score_similarity(file).spearman for name, file in files.items()}
