import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from helpers import DEMO, invoke, trained
from spacy_classic import ClassicError, register_extensions
from spacy_classic.formats.parallel_corpus import ParallelCorpus
from spacy_classic.translation.transfer import Parse, TransferRules, learn_transfer

NAME = "classic_translator"
CONFIG = {"model": {"transfer": True}}


def parse(heads, labels=None):
    return Parse(["w"] * len(heads), ["T"] * len(heads), labels or ["dep"] * len(heads), heads)


def mirroring():
    pairs = [["dep", "HEAD"], ["HEAD", "dep"], ["dep", "dep"]]
    rules = [(0, pair, True, 1, 1) for pair in pairs]
    return TransferRules({"rules": rules, "tags": ["T"], "labels": ["dep"]})


@st.composite
def projective_heads(draw):
    def grow(start, end, parent):
        while start < end:
            stop = draw(st.integers(start + 1, end))
            head = draw(st.integers(start, stop - 1))
            heads[head] = parent
            grow(start, head, head)
            grow(head + 1, stop, head)
            start = stop

    heads = [0] * draw(st.integers(1, 12))
    root = draw(st.integers(0, len(heads) - 1))
    heads[root] = root
    grow(0, root, root)
    grow(root + 1, len(heads), root)
    return heads


@settings(max_examples=50)
@given(projective_heads())
def test_swapping_every_pair_mirrors_the_sentence(heads):
    assert mirroring().order(parse(heads)) == list(range(len(heads)))[::-1]


@settings(max_examples=50)
@given(st.lists(st.integers(0, 7), min_size=8, max_size=8))
def test_without_rules_any_heads_keep_their_order(heads):
    no_rules = TransferRules(learn_transfer([]))
    assert no_rules.order(parse(heads)) == sorted(mirroring().order(parse(heads))) == [*range(8)]


def test_a_deep_tree():
    assert mirroring().order(parse([0, *range(4999)])) == list(range(5000))[::-1]


def test_a_rule_and_its_exception_are_learned_and_printed():
    def sentence(adjective):
        return Parse(["a", adjective, "boat"], ["D", "A", "N"], ["det", "amod", "ROOT"], [2, 2, 2])

    swapped, straight = [(0, 0), (1, 2), (2, 1)], [(0, 0), (1, 1), (2, 2)]
    text = [(sentence("red"), swapped)] * 20 + [(sentence("old"), straight)] * 5
    rules = TransferRules(learn_transfer([*text, (sentence("odd"), straight)]))
    assert list(map(str, rules.rules)) == [
        "amod HEAD -> HEAD amod (20 of 26)",
        "amod HEAD -> no change if left word is old (5 of 5)",
    ]
    assert [rules.order(sentence(word)) for word in ("odd", "Old")] == [[0, 2, 1], [0, 1, 2]]
    with pytest.raises(ClassicError, match="another scheme of labels"):
        rules.order(sentence("red")._replace(labels=["nk", "mo", "sb"]))


def test_transfer_after_the_bundled_parser():
    nlp = spacy.blank("en")
    for name in ("classic_crf_tagger", "classic_dep_parser"):
        nlp.add_pipe(name)
    translator = nlp.add_pipe(NAME, config=CONFIG)
    examples = list(ParallelCorpus(DEMO / "corpus.en-fr")(nlp)) * 4
    translator.initialize(lambda: examples, nlp=nlp)
    doc = nlp("a red  boat")
    assert [token.i for token in translator.reorder(doc)] == [0, 3, 1]
    assert translator.word_by_word(doc).endswith("rouge bateau")
    assert translator.word_by_word("a red boat", transfer=True).endswith("bateau rouge")
    assert translator.word_by_word(nlp(""), transfer=True) == ""
    with pytest.raises(ClassicError, match="Add a trained parser"):
        translator.reorder(nlp.make_doc("a red boat"))


def test_gold_trees_and_the_command(tmp_path):
    register_extensions()
    nlp, examples = spacy.blank("xx"), []
    translator = nlp.add_pipe(NAME, config=CONFIG)
    for source, target in [("red boat", "bateau rouge"), ("red", ""), ("boat", "bateau")] * 5:
        words = source.split()
        n = len(words)
        gold = Doc(nlp.vocab, words, heads=[n - 1] * n, deps=["amod", "ROOT"][-n:])
        gold._.target = target
        examples.append(Example(nlp.make_doc(source), gold))
    nlp.initialize(lambda: examples)
    nlp.to_disk(tmp_path)
    assert invoke("translate", tmp_path, "--rules") == "amod HEAD -> HEAD amod (5 of 5)\n"
    with pytest.raises(ClassicError, match="Add a trained parser"):
        translator.initialize(lambda: ParallelCorpus(DEMO / "corpus.en-fr")(nlp), nlp=nlp)


def test_a_translator_without_rules_says_how_to_learn_them():
    nlp = trained(NAME)
    with pytest.raises(ClassicError, match=r"model\.transfer = true"):
        nlp.get_pipe(NAME).word_by_word(nlp("the boat"), transfer=True)
