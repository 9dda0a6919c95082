"""Parsing with a written grammar, beside NLTK's parsers on the same grammar."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import nltk

from corpora import find
from harness.measure import cpu_seconds, in_new_process
from harness.results import Row
from harness.tables import table
from pipelines import blank, sentence_doc
from spacy_classic.formats.corpus import Corpus

PARSER = "classic_cfg_parser"
VITERBI_LENGTHS = (4, 5, 10, 15)  # the sentence of the first length warms the parser
Words = list[str]


@table(peers=["nltk"], beside=["Parsing, s", "NLTK"], decimals=4)
def viterbi() -> Iterator[Row]:
    """The best parses under the PCFG that NLTK induces from GUM's training trees."""
    grammar, (warm_up, *timed) = _induced_grammar()
    for name, make_parser, source in [
        ("`classic_cfg_parser`", _our_viterbi, _grammar_text(grammar)),
        ("NLTK's `ViterbiParser`", _nltk_viterbi, grammar),
    ]:
        log_probabilities, _, seconds = in_new_process(_run, make_parser, source, warm_up, timed)
        cells = {"Rules": len(grammar.productions()), "Log probability": sum(log_probabilities)}
        yield {"Parser": name, **cells, "Parsing, s": seconds}


@table(peers=["nltk"], beside=["Parsing, s", "NLTK"])
def commandtalk() -> Iterator[Row]:
    """Counting the parses of CommandTalk's sentences."""
    text = find("assets/commandtalk/commandtalk.cfg").read_text("latin-1")
    lines = find("assets/commandtalk/commandtalk_sentences.txt").read_text("latin-1").splitlines()
    cases = [line.split(" : ") for line in lines if line[:1].isdigit()]
    sentences = [words.split() for _, words in cases]
    for name, make_parser in {
        "`count_parses`": _our_count,
        "NLTK's `LeftCornerChartParser`": _nltk_count,
    }.items():
        warm_up = sentences[0][::-1]
        counts, reading, parsing = in_new_process(_run, make_parser, text, warm_up, sentences)
        right = sum(count == int(n) for count, (n, _) in zip(counts, cases, strict=True))
        cells = {"Sentences": len(cases), "Right counts": right, "Reading the grammar, s": reading}
        yield {"Parser": name, **cells, "Parsing, s": parsing}


def _run(
    make_parser: Callable[[Any], Callable[[Words], float]],
    grammar: Any,
    warm_up: Words,
    timed: list[Words],
) -> tuple[list[float], float, float]:
    """Return a parser's answers, and the seconds to make it and to give them."""
    reading, parse = cpu_seconds(make_parser, grammar)
    parse(warm_up)
    parsing, answers = cpu_seconds(list, map(parse, timed))
    return answers, reading, parsing


def _ours(text: str) -> tuple[Any, Callable[[Words], Any]]:
    nlp = blank({PARSER: {}})
    nlp.get_pipe(PARSER).set_grammar(text)
    return nlp.get_pipe(PARSER), partial(sentence_doc, nlp)


def _our_viterbi(text: str) -> Callable[[Words], float]:
    parser, make_doc = _ours(text)
    return lambda words: parser.nbest(make_doc(words), 1)[0][1]


def _our_count(text: str) -> Callable[[Words], int]:
    parser, make_doc = _ours(text)
    return lambda words: parser.count_parses(make_doc(words))


def _nltk_viterbi(grammar: Any) -> Callable[[Words], float]:
    parser = nltk.ViterbiParser(grammar, max_time=None)
    return lambda words: math.log(next(parser.parse(words)).prob())


def _nltk_count(text: str) -> Callable[[Words], int]:
    parser = nltk.LeftCornerChartParser(nltk.CFG.fromstring(text))

    def count(words: Words) -> int:
        try:
            return sum(1 for _ in parser.parse(words))
        except ValueError:  # a word that the grammar lacks
            return 0

    return count


def _induced_grammar() -> tuple[nltk.PCFG, list[Words]]:
    """Return the grammar, and the first test sentence of each length whose words it knows."""
    nlp = blank({PARSER: {}})
    train, test = (
        list(Corpus(None).docs(find(f"training/treebanks/gum/{split}.ptb"), nlp))
        for split in ("train", "test")
    )
    trees = (doc[:]._.tree.to_nltk() for doc in train)
    rooted = (tree if tree.label() == "ROOT" else nltk.Tree("ROOT", [tree]) for tree in trees)
    rules = [rule for tree in rooted for rule in tree.productions()]
    vocabulary = {token.text for doc in train for token in doc}
    known = [words for doc in test if vocabulary.issuperset(words := [t.text for t in doc])]
    sentences = [next(words for words in known if len(words) == n) for n in VITERBI_LENGTHS]
    return nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules), sentences


def _grammar_text(grammar: nltk.PCFG) -> str:
    """Write a grammar with numbered symbols, since the format has no place for a tag like `,`."""
    names = {grammar.start(): "N0"}

    def written(symbol: Any) -> str:
        if isinstance(symbol, str):
            return f'"{symbol}"' if "'" in symbol else f"'{symbol}'"
        return names.setdefault(symbol, f"N{len(names)}")

    return "%start N0\n" + "\n".join(
        f"{written(rule.lhs())} -> {' '.join(map(written, rule.rhs()))} [{rule.prob()!r}]"
        for rule in grammar.productions()
    )
