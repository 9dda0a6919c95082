import csv
from collections import defaultdict
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import asset, mentions, read_docs
from spacy_classic.coref import scores, tallies


def clusters(path):
    (doc,), result = read_docs(path, format="conll2012"), defaultdict(list)
    for start, end, label in mentions(doc):
        result[label].append((start, end))
    return list(result.values())


def test_the_official_scorers_cases():
    folder = asset("conll-scorer-tests")
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in rows if row["metric"] in ("muc", "bcub", "ceafe")]
    assert len(rows) == 54
    for row in rows:
        found = scores(tallies(clusters(folder / row["key"]), clusters(folder / row["response"])))
        ours = [found[f"{row['metric'].replace('bcub', 'b3')}_{end}"] for end in "rpf"]
        expected = [float(row[name]) for name in ("recall", "precision", "f1")]
        assert ours == pytest.approx(expected, abs=1e-4), row


def test_lea_on_the_example_of_its_paper():
    found = scores(tallies(["abc", "defg"], ["ab", "cd", "fghi"]))
    assert (found["lea_r"], found["lea_p"]) == pytest.approx((5 / 21, 1 / 3))


@given(*[st.lists(st.integers(0, 4), min_size=8, max_size=8)] * 2)
def test_ceaf_takes_the_best_alignment(first, second):
    key, response = (
        [{i for i in range(8) if side[i] == c} for c in range(4)] for side in (first, second)
    )
    best = max(
        sum(2 * len(a & b) / (len(a) + len(b) or 1) for a, b in zip(key, order, strict=True))
        for order in permutations(response)
    )
    assert tallies(key, response)[2, 0, 0] == pytest.approx(best)
