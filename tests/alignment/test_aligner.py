import csv
from xml.etree import ElementTree

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from helpers import DEMO, asset, blank, examples, trained
from spacy_classic import ClassicError
from spacy_classic.alignment.scorer import score_links

NAME = "classic_aligner"


@pytest.fixture(scope="module")
def nlp():
    return trained(NAME)


def pair(nlp, source, target):
    doc = nlp.make_doc(source)
    doc._.target = target
    return doc


def test_links_count_tokens_and_come_with_posteriors(nlp):
    doc = nlp(pair(nlp, "Anna  sees a BLACK boat", nlp.make_doc("Anna voit un\nbateau noir")))
    assert doc._.links == [(0, 0), (2, 1), (3, 2), (4, 5), (5, 4)]
    marginals = nlp.get_pipe(NAME).marginals(doc)
    assert marginals.shape == (6, 6)
    assert doc._.alignment.posteriors == pytest.approx({k: marginals[k] for k in doc._.links})
    assert marginals[1].sum() == marginals[:, 3].sum() == 0


def test_unseen_words_go_by_spelling_prefix_and_position(nlp):
    def links(source, target):
        return nlp(pair(nlp, source, target))._.links

    assert links("a black telescope", "un télescope noir") == [(0, 0), (1, 2), (2, 1)]
    assert links("a black boats", "un bateaux noirs") == [(0, 0), (1, 2), (2, 1)]
    alike, unlike = (
        nlp.get_pipe(NAME).log_prob(pair(nlp, "telephone", word)) for word in ("телефон", "собака")
    )
    assert alike > unlike + 1
    assert links("the wug is red", "le blick est rouge") == [(k, k) for k in range(4)]


def test_a_translation_scores_above_another_sentence(nlp):
    good, bad, empty = nlp.pipe(
        pair(nlp, "the dog is red", target)
        for target in ("le chien est rouge", "Anna ouvre une lettre", "")
    )
    assert 1 >= good._.alignment.score > 5 * bad._.alignment.score > empty._.alignment.score == 0
    aligner = nlp.get_pipe(NAME)
    assert aligner.log_prob(good, reverse=True) > aligner.log_prob(bad, reverse=True)
    assert (empty._.links, aligner.log_prob(empty)) == ([], float("-inf"))


def test_the_dictionary(nlp, tmp_path):
    dictionary = nlp.get_pipe(NAME).dictionary
    assert {word for word, _ in dictionary.translations("The", 2)} == {"le", "la"}
    assert dictionary.translations("chien", 1, reverse=True) == [
        ("dog", pytest.approx(1, abs=0.05))
    ]
    assert dictionary.translations("wug") == []

    trained = blank(NAME)
    doc = pair(trained, "x", ['=HYPERLINK("a\tb")'])
    trained.initialize(lambda: [Example(doc, doc)])
    trained.get_pipe(NAME).dictionary.to_tsv(tmp_path / "words.tsv")
    with (tmp_path / "words.tsv").open(newline="") as file:
        (row,) = csv.DictReader(file, delimiter="\t")
    assert (row["source"], row["target"]) == ("x", '\'=hyperlink("a\tb")')


def test_projection(nlp):
    doc = pair(nlp, "Yes , New York Times wins", "oui le Times de New York gagne York")
    doc._.links = [(0, 0), (2, 4), (3, 5), (4, 2), (5, 6), (0, 7)]
    alignment = doc._.alignment
    (name,) = alignment.project_spans([Span(doc, 2, 5, "ORG"), doc[1:2]])
    assert (name.text, name.label_, name.doc) == ("Times de New York", "ORG", alignment.target)
    assert len(alignment.project_span(doc[0:1])) == 1
    assert alignment.project_tags("i") == [0, None, 4, None, 2, 3, 5, 0]


def test_words_stay_text_in_the_picture(nlp):
    doc = nlp(pair(nlp, "the boat", ["le", "bateau", "<b>&"]))
    picture = ElementTree.fromstring(doc._.alignment._repr_svg_())
    assert [text.text for text in picture.findall("{*}text")] == ["the", "boat", *doc._.target]
    assert len(picture.findall("{*}path")) == len(doc._.links) > 1


@pytest.mark.parametrize("overwrite", [False, True])
def test_links_that_are_there_stay_unless_overwritten(overwrite):
    nlp = trained(NAME, overwrite=overwrite)
    doc = pair(nlp, "the boat", "le bateau")
    doc._.links = [(1, 0)]
    assert nlp(doc)._.links == ([(0, 0), (1, 1)] if overwrite else [(1, 0)])
    doc._.target = "un chien"
    assert doc._.links is None


def test_mistakes_are_named(nlp):
    assert nlp("No target.")._.links is None
    with pytest.raises(ClassicError, match=r"doc\._\.target"):
        nlp.get_pipe(NAME).log_prob(nlp("No target."))
    with pytest.raises(ClassicError, match=r"not trained.*configs/aligner\.cfg"):
        blank(NAME)(pair(nlp, "a", "b"))
    doc = nlp(pair(nlp, "the red boat", "le bateau rouge"))
    with pytest.raises(ClassicError, match="0-3 is outside"):
        doc._.links = [(0, 3)]
    doc._.links = [(0, 0), (1, 2), (2, 1)]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    assert doc._.links == list(doc._.alignment.posteriors) == [(0, 0), (1, 1), (1, 2)]
    with pytest.raises(ClassicError, match="list of words"):
        doc._.target = [["le", "bateau"]]


def test_a_long_pair_is_aligned_in_pieces_and_says_so(nlp):
    words = " ".join(f"w{k}" for k in range(1200))
    doc = nlp(pair(nlp, words, words))
    assert doc._.alignment.in_pieces
    assert doc._.links == [(k, k) for k in range(1200)]


def test_the_error_rate_counts_sure_and_possible_links(nlp):
    found, gold = (pair(nlp, "a b c", "x y z") for _ in range(2))
    found._.links = [(0, 0), (1, 2), (2, 1), (2, 0)]
    gold._.links, gold._.possible_links = [(0, 0), (1, 1)], [(1, 2), (2, 2)]
    scores = score_links([Example(found, gold)])
    assert scores == pytest.approx(
        {"align_p": 0.5, "align_r": 0.5, "align_aer": 0.5, "align_f": 0.5}
    )
    assert set(score_links([Example(found, Doc(nlp.vocab, ["a", "b", "c"]))]).values()) == {None}


def test_bad_gold_links_name_their_line(nlp, tmp_path):
    (tmp_path / "gold").write_text((DEMO / "gold.en-fr").read_text() + "a ||| b ||| 0-1\n")
    with pytest.raises(ClassicError, match="gold, line 25: The link 0-1 is outside"):
        examples(nlp, tmp_path / "gold")


def test_accuracy_on_a_real_corpus():
    nlp = spacy.blank("xx")
    nlp.add_pipe(NAME)
    train, dev = (examples(nlp, asset(f"xl-wa/es/{split}.tsv")) for split in ("train", "dev"))
    nlp.initialize(lambda: train)
    assert nlp.evaluate(dev)["align_aer"] < 0.25
