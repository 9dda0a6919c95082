import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span

from helpers import STORY, blank, examples, mentions, train
from spacy_classic import ClassicError

NAME = "classic_coref"
BEFORE = ["classic_crf_tagger", "classic_dep_parser"]
ARCHITECTURES = ["MentionRanker", "MentionPair", "EntityRanker", "EndToEndCoref"]


@pytest.fixture(scope="module")
def nlp():
    return blank(*BEFORE, NAME)


def texts(doc):
    return [[span.text for span in cluster] for cluster in doc._.coref.clusters]


def small(architecture, steps):
    model = {
        "@architectures": f"spacy_classic.{architecture}.v1",
        "width": 16,
        "lstm": 16,
        "hidden": 24,
    }
    nlp = blank(*BEFORE * (architecture != "EndToEndCoref"), NAME, model=model)
    with nlp.select_pipes(enable=NAME):
        return train(nlp, examples(nlp), steps)


def test_the_bundled_weights(nlp):
    doc = nlp("Mary went to the bank. It was raining. She was not happy with her loan.")
    assert texts(doc) == [["Mary", "She", "her"]]
    assert doc._.coref.resolved_text().endswith("Mary was not happy with Mary's loan.")
    best, *rest = doc._.coref.antecedents(doc[10])
    assert (best.span.text, best.probability > 0.5) == ("Mary", True)
    assert best.probability + sum(other.probability for other in rest) < 1.01
    assert texts(nlp("Hurry up!")) == []


def test_the_convention_with_singletons():
    doc = blank(*BEFORE, NAME, singletons=True)("Mary saw a sailor. She waved.")
    assert texts(doc) == [["Mary", "She"], ["a sailor"]]


def test_the_labels_of_spacys_english_pipelines(nlp):
    rows = (
        "John PROPN NNP 1 compound|Smith PROPN NNP 2 nsubj|sat VERB VBD 2 ROOT|with ADP IN 2 prep"
    )
    rows += "|his PRON PRP$ 6 poss|old ADJ JJ 6 amod|mother NOUN NN 3 pobj|. PUNCT . 2 punct"
    rows += "|He PRON PRP 9 nsubj|kissed VERB VBD 9 ROOT|her PRON PRP 9 dobj"
    words, pos, tags, heads, deps = map(list, zip(*map(str.split, rows.split("|")), strict=True))
    doc = Doc(nlp.vocab, words, pos=pos, tags=tags, heads=list(map(int, heads)), deps=deps)
    found = texts(nlp.get_pipe(NAME)(doc))
    assert found == [["John Smith", "his", "He"], ["his old mother", "her"]]


def test_it_names_the_missing_parser(nlp):
    with pytest.raises(ClassicError, match=r"needs DEP.*classic_dep_parser"):
        nlp("She left.", disable=["classic_dep_parser"])


def test_given_mentions_are_linked_and_given_clusters_stay(nlp):
    doc = nlp.make_doc("Mary met Tom. She liked him and his dog.")
    doc.spans["coref"] = [doc[0:1], Span(doc, 2, 3, "tom"), doc[4:5], doc[6:7], doc[8:10]]
    assert [span.label_ for span in nlp(doc).spans["coref"]] == ["0", "tom", "0", "tom", "1"]
    doc.spans["coref"] = [Span(doc, 0, 1, "x"), Span(doc, 2, 3, "x")]
    assert texts(nlp(doc)) == [["Mary", "Tom"]]
    assert ["Mary", "She"] in texts(blank(*BEFORE, NAME, overwrite=True)(doc))


def test_a_name_keeps_its_cluster_however_far_apart(nlp):
    doc = nlp(f"Hester Quill smiled. {STORY * 14}" * 3)
    assert len(doc) > 5000
    assert [names.count("Hester Quill") for names in texts(doc) if "Hester Quill" in names] == [3]


def test_speakers_tell_one_i_from_another(nlp):
    def clusters(first, second):
        doc = nlp.make_doc("I like tea. I like coffee.")
        doc.spans["speakers"] = [Span(doc, 0, 4, first), Span(doc, 4, 8, second)]
        return texts(nlp(doc))

    assert (clusters("Ann", "Ann"), clusters("Ann", "Tom")) == ([["I", "I"]], [])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_overfits_and_reloads(architecture, tmp_path):
    nlp = small(architecture, 80)
    assert nlp.evaluate(examples(nlp))["coref_conll_f"] > 0.85
    nlp.to_disk(tmp_path)
    samples = [STORY, "", "\n", "Hi"]
    assert list(map(mentions, spacy.load(tmp_path).pipe(samples))) == [
        mentions(nlp(t)) for t in samples
    ]


def test_no_entity_is_both_he_and_she():
    nlp = small("EntityRanker", 0)
    doc = nlp.make_doc("he she him her his herself he she " * 5)
    doc.spans["coref"] = [doc[i : i + 1] for i in range(len(doc))]
    found = list(map(set, texts(nlp(doc))))
    assert max(map(len, found)) > 1
    assert all(
        words <= {"he", "him", "his"} or words <= {"she", "her", "herself"} for words in found
    )


def gradients(pipe):
    nodes = ((node, name) for node in pipe.model.walk() for name in node.grad_names)
    return {
        (i, name): (node, node.ops.to_numpy(node.get_grad(name)).copy())
        for i, (node, name) in enumerate(nodes)
    }


@pytest.mark.parametrize("architecture", ["MentionRanker", "MentionPair", "EndToEndCoref"])
def test_the_gradient_of_the_whole_loss(architecture, monkeypatch):
    monkeypatch.setattr("spacy_classic.coref.resolver.LEAST", np.inf)  # so the same spans are kept
    nlp = small(architecture, 0)
    pipe, data = nlp.get_pipe(NAME), examples(nlp)
    pipe.update(data)
    for (_, name), (node, gradient) in gradients(pipe).items():
        if (size := np.linalg.norm(gradient)) > 0.5:
            start, losses = node.get_param(name), []
            for step in (1e-3, -1e-3):
                node.set_param(name, start + step * gradient / size)
                losses.append(pipe.update(data)[NAME])
            node.set_param(name, start)
            assert (losses[0] - losses[1]) / 2e-3 == pytest.approx(size, rel=0.05), node.name


def test_joined_docs_keep_their_clusters_apart(nlp):
    doc = Doc.from_docs([nlp("Mary came. She sat down."), nlp("Tom left. He ran.")])
    for copy in (doc, Doc(doc.vocab).from_bytes(doc.to_bytes())):
        assert texts(copy) == [["Mary", "She"], ["Tom", "He"]]


def test_resolving_keeps_agreement_and_a_names_own_case(nlp):
    doc = nlp("A student called eBay. They sold their book. It paid.")
    marked = [(0, 2, "1"), (5, 6, "1"), (7, 8, "1"), (3, 4, "2"), (10, 11, "2")]
    doc.spans["coref"] = [Span(doc, *mention) for mention in marked]
    assert doc._.coref.resolved_text().endswith("They sold the student's book. eBay paid.")
