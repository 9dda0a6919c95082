"""Learning word clusters and vectors from plain text."""

from collections.abc import Iterator

from corpora import find, scratch
from harness.measure import run_python
from harness.results import Row
from harness.tables import table


@table()
def wikipedia() -> Iterator[Row]:
    """The `words` command on the text of the bundled knowledge."""
    text, output = find("assets/enwiki-sample/AA"), scratch("words") / "en.words"
    cost = run_python("-m", "spacy_classic", "words", text, "-o", output)
    yield {"`spacy-classic words` on": "10 million words of Wikipedia"} | cost.of_training()
