"""Tables, trellises and charts: what they hold, and what a terminal and a notebook show."""

from math import exp, log
from xml.etree import ElementTree

import numpy as np
import pytest

from contract import blank
from spacy_classic import ClassicError
from spacy_classic.classroom import HMM, IBMModel2, NaiveBayes, Ngrams, Table, read_grammar

ODD = "<script>$a&b$</script>\x1b"
TAGS = {"table", "caption", "tr", "th", "td", "div", "svg", "g", "text", "rect", "path"}


def shown_objects():
    hmm = HMM.train([[(ODD, ODD), ("猫", "N")]])
    ibm, ngrams = IBMModel2.train([([ODD], [ODD])], 1), Ngrams.train([[ODD]])
    bayes = NaiveBayes.train([([ODD], ODD), ("a", "b")])
    parser, words = read_grammar(f"S -> '{ODD}' 'a'"), [ODD, "猫"]
    return [
        *(hmm, hmm.trellis(words), hmm.forward(words), hmm.baum_welch([words], 1).rounds),
        *(ibm, ibm.rounds, ngrams, ngrams.factors([ODD]), bayes, parser.chart([ODD, "a"])),
    ]


def test_a_users_text_stays_text():
    for shown in shown_objects():
        root = ElementTree.fromstring(shown._repr_html_() or shown._repr_svg_())
        assert {element.tag.rpartition("}")[2] for element in root.iter()} <= TAGS
        assert ODD[:-1] in "".join(root.itertext())
        assert ODD[:-1] in repr(shown)
        assert "\x1b" not in repr(shown)


def test_a_table_is_read_by_names_or_positions():
    table = Table(
        "Title", ["猫", "b"], ["x", "y", "x"], np.array([[1, 0.046875, 3], [4, 5, 123456]])
    )
    assert [table["b", "y"], table["猫", 2], table[-1, 0]] == [5, 3, 4]
    assert table.select(["b"], [2, "y"]).values.tolist() == [[123456, 5]]
    assert (
        repr(table)
        == "Title\n    x        y        x\n猫  1  0.04688        3\nb   4        5  123,456"
    )
    for cell, cause in [(("b", "x"), "names 2 columns"), (("c", 0), "no row 'c'"), ("b", "Read a")]:
        with pytest.raises(ClassicError, match=cause):
            table[cell]
    with pytest.raises(ClassicError, match="no column 0"):
        Table("Rounds", ["t"], [1, 2], np.ones((1, 2)))["t", 0]


def test_a_large_table_works_out_only_what_it_shows():
    asked = []
    table = Table("Large", range(5000), range(30), lambda i: asked.append(i) or np.arange(30))
    assert repr(table).startswith("Large (40 of 5,000 rows, 20 of 30 columns)\n")
    assert asked == list(range(40))


@pytest.mark.parametrize(
    "factory",
    ["classic_hmm_tagger", "classic_memm_tagger", "classic_crf_tagger", "classic_neural_tagger"],
)
def test_a_taggers_trellis_leads_back_along_its_best_path(factory):
    tagger, words = blank(factory).get_pipe(factory), ["I", "saw", "her", "duck", "."]
    trellis, ((tags, log_prob),) = tagger.trellis(words), tagger.nbest(words, 1)
    assert [name.split("/")[0] for name in trellis.path] == [label.tag for label in tags]
    state = max(trellis.rows, key=lambda row: trellis[row, 4])
    for t in reversed(range(5)):
        assert state.split()[-1] == trellis.path[t]
        state = trellis.back[state, t]
    assert repr(trellis).count("*") == trellis.to_svg().count('fill-opacity="0.18"') == 5
    if factory == "classic_hmm_tagger":
        assert trellis.score == pytest.approx(log_prob + tagger.log_prob(words), abs=1e-4)


def test_each_cell_of_a_chart_is_what_the_parser_gives_those_words():
    rules = """
        S -> S S [0.2] | A 'b' A S [0.3] | A [0.1] | 'b' [0.4]
        A -> 'a' [0.5] | S 'a' [0.2] | [0.3]
    """
    words = ["a", "b", "a", "b", "a"]
    best, inside = (read_grammar(rules).chart(words, inside=flag) for flag in (False, True))
    for symbol in "SA":
        parser = read_grammar(f"%start {symbol}\n{rules}")
        for i, j in zip(*np.triu_indices(6, 1), strict=True):
            if not (trees := parser.nbest(words[i:j], 1)):
                assert symbol not in best[i, j]
                continue
            entry, total = best[i, j][symbol], inside[i, j][symbol]
            assert log(entry.probability) == pytest.approx(trees[0][1])
            assert entry.ways[0].probability == pytest.approx(entry.probability)
            assert total.probability == pytest.approx(exp(parser.log_prob(words[i:j])))
            assert sum(way.probability for way in total.ways) == pytest.approx(total.probability)
            assert all(way.split is None or i <= way.split <= j for way in entry.ways)
    assert "[A 'b' A]" in best[0, 3]


def test_a_chart_without_probabilities_or_a_tree():
    parser = read_grammar("S -> N V\nN -> 'a'\nV -> 'a' | 'b'")
    chart = parser.chart("a b")
    assert chart[0, 2] == {"S": (None, [(("N", "V"), 1, None)], True)}
    assert [entry.in_best_tree for entry in chart[0, 1].values()] == [True, False]
    failed = parser.chart("a c b")
    assert [list(failed[i, i + 1]) for i in range(3)] == [["N", "V"], [], ["V"]]
    assert "There is no tree" in repr(failed)
    assert "There is no tree" in repr(parser.chart(""))
    with pytest.raises(ClassicError, match="no probabilities"):
        parser.chart("a b", inside=True)
    with pytest.raises(ClassicError, match="j <= 2"):
        chart[1, 3]
