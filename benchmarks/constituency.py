"""Print the constituency parsers' accuracy, speed, training time and memory, and NLTK's beside.

Usage: python benchmarks/constituency.py [SUITE...]
The suites are gum, craft, bundled, viterbi and commandtalk. docs/benchmarks.md has the method.
"""

import math
import os
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

import nltk
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

import spacy_classic
from measure import ROOT, Result, cpu_seconds, in_new_process, peak_megabytes, speeds
from spacy_classic.constituency.scorer import score_brackets
from spacy_classic.formats.corpus import Corpus

TREEBANKS = ROOT / "training" / "treebanks"
COMMANDTALK = ROOT / "assets" / "commandtalk"
PCFG, CFG = "classic_pcfg_parser", "classic_cfg_parser"
VITERBI_LENGTHS = (5, 10, 15)


def trained(treebank: str, kind: str) -> Result:
    nlp = spacy.blank("en")
    nlp.add_pipe(PCFG, config={"kind": kind})
    examples = list(Corpus(TREEBANKS / treebank / "train.ptb", gold_preproc=True)(nlp))
    seconds, _ = cpu_seconds(nlp.initialize, lambda: examples)
    return _measure(nlp, treebank, Result(seconds=seconds, megabytes=peak_megabytes()))


def untrained(treebank: str, pipes: list[str]) -> Result:
    return _measure(spacy_classic.load(enable=pipes), treebank, Result())


def _measure(nlp: Language, treebank: str, result: Result) -> Result:
    def inputs() -> list[Doc]:
        return [_sentence(nlp, [token.text for token in doc]) for doc in gold]

    def run(docs: list[Doc]) -> None:
        predicted[:] = nlp.pipe(docs)

    gold = list(Corpus(None).docs(TREEBANKS / treebank / "test.ptb", nlp))
    predicted = [nlp("The weights are read on first use.")]
    _, result.speed = speeds(run, inputs, sum(map(len, gold)))
    examples = list(map(Example, predicted, gold))
    tags = [a.tag == b.tag for eg in examples for a, b in zip(eg.x, eg.y, strict=True)]
    result.scores = score_brackets(examples) | {"tag_acc": sum(tags) / len(tags)}
    return result


def _sentence(nlp: Language, words: list[str]) -> Doc:
    return Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))])


def row(name: str, *job: Any) -> None:
    result = in_new_process(*job)
    keys = "spans_constituents_f", "constituents_f_40", "constituents_exact", "tag_acc"
    costs = result.speed, result.seconds, result.megabytes
    cells = [
        *(f"{100 * result.scores[key]:.2f}" for key in keys),
        *("" if cost is None else f"{cost:,.0f}" for cost in costs),
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def gum() -> list[str]:
    for kind in ("treebank", "lexicalized", "latent"):
        row(f"GUM, `{kind}`", trained, "gum", kind)
    return []


def craft() -> list[str]:
    row("CRAFT, `latent`", trained, "craft", "latent")
    return []


def bundled() -> list[str]:
    row("Bundled, on GUM", untrained, "gum", [PCFG])
    row("Bundled after the CRF tagger, on GUM", untrained, "gum", ["classic_crf_tagger", PCFG])
    row("Bundled, on CRAFT", untrained, "craft", [PCFG])
    return []


def viterbi() -> list[str]:
    """Both parse with the PCFG that NLTK induces from GUM's training trees."""
    nlp = spacy.blank("en")
    parser = nlp.add_pipe(CFG)
    grammar = nltk.induce_pcfg(nltk.Nonterminal("ROOT"), list(_productions(nlp)))
    parser.set_grammar(_grammar_text(grammar))
    theirs = nltk.ViterbiParser(grammar, max_time=None)
    test = list(Corpus(None).docs(TREEBANKS / "gum" / "test.ptb", nlp))
    known = [[token.text for token in doc] for doc in test if not parser.unknown_words(doc)]
    notes = []
    for length in VITERBI_LENGTHS:
        words = next(words for words in known if len(words) == length)
        their_seconds, (tree,) = cpu_seconds(lambda words: list(theirs.parse(words)), words)
        ((_, log_prob),) = parser.nbest(_sentence(nlp, words), 1)
        _, speed = speeds(nlp, lambda words=words: _sentence(nlp, words), 1)
        notes.append(
            f"Viterbi, {len(grammar.productions()):,} rules, {length} words: "
            f"{1000 / speed:.1f} ms, NLTK {their_seconds:.1f} s, {speed * their_seconds:,.0f} times"
            f"; log probability {log_prob:.9f}, NLTK {math.log(tree.prob()):.9f}"
        )
    return notes


def _productions(nlp: Language) -> Iterator[nltk.Production]:
    for doc in Corpus(None).docs(TREEBANKS / "gum" / "train.ptb", nlp):
        tree = doc[:]._.tree.to_nltk()
        yield from (tree if tree.label() == "ROOT" else nltk.Tree("ROOT", [tree])).productions()


def _grammar_text(grammar: nltk.PCFG) -> str:
    """The format has no place for tags such as `,`, so symbols are numbered."""
    names = {grammar.start(): "N0"}

    def written(symbol: Any) -> str:
        if isinstance(symbol, str):
            return f'"{symbol}"' if "'" in symbol else f"'{symbol}'"
        return names.setdefault(symbol, f"N{len(names)}")

    return "%start N0\n" + "\n".join(
        f"{written(rule.lhs())} -> {' '.join(map(written, rule.rhs()))} [{rule.prob()!r}]"
        for rule in grammar.productions()
    )


def commandtalk() -> list[str]:
    text = (COMMANDTALK / "commandtalk.cfg").read_text("latin-1")
    lines = (COMMANDTALK / "commandtalk_sentences.txt").read_text("latin-1").splitlines()
    cases = [line.split(" : ") for line in lines if line[:1].isdigit()]
    counts, sentences = [int(n) for n, _ in cases], [words.split() for _, words in cases]
    nlp = spacy.blank("en")
    parser = nlp.add_pipe(CFG)
    our_loading, _ = cpu_seconds(parser.set_grammar, text)
    their_loading, grammar = cpu_seconds(nltk.CFG.fromstring, text)
    theirs = nltk.LeftCornerChartParser(grammar)

    def their_count(words: list[str]) -> int:
        try:
            return sum(1 for _ in theirs.parse(words))
        except ValueError:  # a word that the grammar lacks
            return 0

    docs = [_sentence(nlp, words) for words in sentences]
    deque(map(parser.count_parses, docs[:1]))
    their_count(sentences[0])
    our_seconds, our_counts = cpu_seconds(lambda: list(map(parser.count_parses, docs)))
    their_seconds, their_counts = cpu_seconds(lambda: list(map(their_count, sentences)))
    ours_right, theirs_right = (sum(map(int.__eq__, counts, c)) for c in (our_counts, their_counts))
    return [
        f"CommandTalk: {ours_right} of {len(counts)} counts in {our_seconds:.2f} s, NLTK "
        f"{theirs_right} in {their_seconds:.1f} s, {their_seconds / our_seconds:.0f} times; "
        f"reading the grammar {our_loading:.1f} s, NLTK {their_loading:.1f} s"
    ]


def main(names: list[str]) -> None:
    suites = {suite.__name__: suite for suite in (gum, craft, bundled, viterbi, commandtalk)}
    if set(names) - set(suites):
        sys.exit(__doc__)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print("| Parser | F1 | Up to 40 words | Exact | Tags | Words/s | Training, s | Peak MB |")
    print("|---|" + "--:|" * 7)
    notes = [note for name in names or suites for note in suites[name]()]
    print("", *(f"- {note}" for note in notes), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
