"""Written grammars against enumeration, closed forms and NLTK."""

import math
import random
from collections import Counter
from functools import cache
from itertools import islice, product

import nltk
import pytest

from helpers import asset, blank, sentence

LABELS = "SABC"


def parser_of(text, **config):
    nlp = blank("classic_cfg_parser", grammar=None, **config)
    parser = nlp.get_pipe("classic_cfg_parser")
    parser.set_grammar(text)
    return parser, lambda words: sentence(nlp, words) if words else nlp.make_doc("")


def random_rules(rng):
    """Long, mixed, unary, empty and left-recursive rules. One without a word only leads onward."""
    rules = {}
    for i, parent in enumerate(LABELS):
        sides = {(rng.choice("ab"),)}
        for _ in range(4):
            side = tuple(rng.choices(LABELS + "ab", k=rng.choice([0, 1, 1, 2, 2, 3, 4])))
            if any(s.islower() or s in LABELS[: i + 1] for s in side) <= any(
                map(str.islower, side)
            ):
                sides.add(side)
        weights = [rng.random() + 0.1 for _ in sides]
        rules[parent] = [(s, w / sum(weights)) for s, w in zip(sorted(sides), weights, strict=True)]
    return rules


def enumerate_trees(rules, words):
    """Every (brackets, probability, spans) of the whole sentence."""

    @cache
    def trees(symbol, i, j):
        if symbol.islower():
            return [(symbol, 1, ())] * (words[i:j] == (symbol,))
        return [
            (f"({symbol}{text})", p * q, ((i, j, symbol),) * (i < j) + spans)
            for side, p in rules[symbol]
            for text, q, spans in rows(side, i, j)
        ]

    def rows(side, i, j):
        if not side:
            return [("", 1, ())] * (i == j)
        return [
            (f" {a}{b}", p * q, s + t)
            for k in range(i, j + 1 - sum(map(str.islower, side[1:])))
            for a, p, s in trees(side[0], i, k)
            for b, q, t in rows(side[1:], k, j)
        ]

    return trees("S", 0, len(words))


@pytest.mark.parametrize("seed", range(30))
def test_everything_equals_enumeration(seed):
    rules = random_rules(random.Random(seed))
    parser, doc_of = parser_of(
        "\n".join(
            f"{parent} -> {' '.join(repr(s) if s.islower() else s for s in side)} [{p!r}]"
            for parent, alternatives in rules.items()
            for side, p in alternatives
        )
    )
    for words in (w for n in range(4) for w in product("ab", repeat=n)):
        doc, trees = doc_of(" ".join(words)), enumerate_trees(rules, words)
        total, ranked = sum(p for _, p, _ in trees), parser.nbest(doc, 10**6)
        assert parser.count_parses(doc) == len(trees) == len(ranked)
        assert {str(t): math.exp(s) for t, s in ranked} == pytest.approx(
            {t: p for t, p, _ in trees}
        )
        assert [s for _, s in ranked] == sorted((s for _, s in ranked), reverse=True)
        assert math.exp(parser.log_prob(doc)) == pytest.approx(total)
        expected = Counter()
        for _, p, spans in trees:
            for span in spans:
                expected[span] += p / total
        assert parser.marginals(doc) == pytest.approx(dict(expected))


def test_counts_are_exact_past_any_float():
    parser, doc_of = parser_of("S -> S S | 'a'")
    assert parser.count_parses(doc_of(" ".join("a" * 61))) == math.comb(120, 60) // 61
    assert len(set(islice(parser.parses(doc_of(" ".join("a" * 61))), 50))) == 50


@pytest.mark.parametrize(
    "text",
    ["S -> S | 'a'", "S -> A\nA -> S | 'a'", "S -> S E | 'a'\nE ->", "S -> 'a' E\nE -> E E |"],
)
def test_cycles_make_endless_parses_smallest_first(text):
    parser, doc_of = parser_of(text)
    assert parser.count_parses(doc_of("a")) == math.inf
    trees = list(islice(parser.parses(doc_of("a")), 20))
    sizes = [len(list(tree.subtrees())) for tree in trees]
    assert len(set(trees)) == 20
    assert sizes == sorted(sizes)


def test_a_cycle_outside_every_parse_changes_no_count():
    parser, doc_of = parser_of("S -> 'a' 'b' | A 'c' | U\nA -> A | 'a'\nU -> U")
    assert [parser.count_parses(doc_of(w)) for w in ("a b", "a c", "b a")] == [1, math.inf, 0]


def test_sums_around_cycles_match_their_closed_forms():
    parser, doc_of = parser_of("S -> A [0.5] | 'a' [0.5]\nA -> S [0.8] | 'b' [0.2]")
    assert math.exp(parser.log_prob(doc_of("a"))) == pytest.approx(0.5 / (1 - 0.4))
    assert parser.marginals(doc_of("a")) == pytest.approx({(0, 1, "S"): 1, (0, 1, "A"): 0.4 / 0.6})
    parser, doc_of = parser_of("S -> S S [0.25] | 'a' [0.25] | [0.5]")
    empty = 2 - math.sqrt(2)
    assert math.exp(parser.log_prob(doc_of(""))) == pytest.approx(empty)
    assert math.exp(parser.log_prob(doc_of("a"))) == pytest.approx(0.25 / (1 - 0.5 * empty))


def test_a_long_unlikely_sentence_does_not_underflow():
    parser, doc_of = parser_of(
        "S -> A 'x' [.5] | B 'y' [.5]\nA -> A 'a' [1e-9] | 'a' [1]\nB -> B 'a' [0.99] | 'a' [0.01]"
    )
    doc = doc_of("a " * 299 + "x")
    assert parser.log_prob(doc) == pytest.approx(math.log(0.5) + 298 * math.log(1e-9))
    assert str(parser(doc)[:]._.tree).startswith("(S (A (A (A")


def test_the_best_tree_is_that_of_nltk():
    text = asset("demo/grammar.cfg").read_text()
    words = "Anna saw the captain on a boat near the island with a telescope ."
    (theirs,) = nltk.ViterbiParser(nltk.PCFG.fromstring(text)).parse(words.split())
    parser, doc_of = parser_of(text)
    ((tree, log_prob),) = parser.nbest(doc_of(words), 1)
    assert math.exp(log_prob) == pytest.approx(theirs.prob())
    assert tree.to_nltk() == nltk.Tree.convert(theirs)


def test_commandtalk_has_its_published_counts():
    path = asset("commandtalk/commandtalk.cfg")
    parser, doc_of = parser_of(path.read_text("latin-1"))
    lines = path.with_name("commandtalk_sentences.txt").read_text("latin-1").splitlines()
    cases = [line.split(" : ") for line in lines if line[:1].isdigit()]
    assert len(cases) == 162
    assert [parser.count_parses(doc_of(w.strip())) for _, w in cases] == [int(n) for n, _ in cases]


def test_samples_follow_the_grammar_within_the_length():
    parser, doc_of = parser_of("S -> S S [0.3] | 'a' [0.5] | 'b' [0.2]")
    samples = parser.generate(5000, seed=1, max_length=2)
    assert samples == parser.generate(5000, seed=1, max_length=2)
    counts = Counter(map(" ".join, samples))
    p = {words: math.exp(parser.log_prob(doc_of(words))) for words in counts}
    assert len(counts) == 6
    assert {w: n / 5000 for w, n in counts.items()} == pytest.approx(
        {w: q / sum(p.values()) for w, q in p.items()}, abs=0.02
    )


@pytest.mark.filterwarnings("error")
def test_a_leak_is_reported_only_when_there_is_one():
    critical, _ = parser_of("S -> S S [0.5] | 'a' [0.5]")
    assert (critical.leak, len(critical.generate(3, seed=0))) == (0, 3)
    leaky, _ = parser_of("S -> S S [0.6] | 'a' [0.4]")
    assert leaky.leak == pytest.approx(1 / 3)
    with pytest.warns(UserWarning, match="leaks 33.33% of its probability to infinite trees"):
        assert max(map(len, leaky.generate(50, seed=0, max_length=7))) <= 7
