import csv
import pickle

import numpy as np
import pytest
import spacy
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from spacy.training import Example

from helpers import DEMO, STORY, blank, examples, train, trained
from spacy_classic import ClassicError
from spacy_classic.classification.transformer import TextFeatures

NAME = "classic_textcat"
BARE = {"units": ["lower"], "ngrams": 1, "lexicon": None, "negation": False}


def labelled(nlp, pairs):
    return [Example.from_dict(nlp.make_doc(text), {"cats": cats}) for text, cats in pairs]


@pytest.mark.parametrize("algorithm", ["nb", "logistic", "svm", "nbsvm"])
@pytest.mark.parametrize("weighting", ["presence", "counts", "tfidf"])
def test_it_learns_and_its_reasons_add_up(algorithm, weighting):
    nlp = blank(NAME, model={"algorithm": algorithm, "weighting": weighting, "surface": True})
    data = examples(nlp, label_column="topic")
    scores = train(nlp, data).evaluate(data)
    assert (
        min(scores[f"cats_{k}"] for k in ("acc", "macro_p", "macro_r", "macro_f", "macro_auc"))
        > 0.9
    )
    doc, textcat = nlp("The crew cleaned the cabin"), nlp.get_pipe(NAME)
    verdict = textcat.explain(doc)
    assert (verdict.label, verdict.probability) == ("ferry", pytest.approx(doc.cats["ferry"]))
    assert verdict.margin == pytest.approx(np.log(doc.cats["ferry"] / doc.cats["food"]))
    assert sum(weight for _, weight in verdict.reasons) == pytest.approx(verdict.margin)
    assert dict(verdict.reasons)["cabin"] > 0
    assert textcat.nbest(doc[:], 1) == [("ferry", pytest.approx(np.log(verdict.probability)))]
    assert {"cabin", "crew", "ferry"} & set(dict(textcat.strongest_features("ferry", 5)))


@pytest.mark.parametrize("algorithm", ["nb", "logistic", "svm", "nbsvm"])
def test_several_labels_of_which_some_are_not_known(algorithm):
    nlp = blank(NAME, model={"algorithm": algorithm})
    pairs = [("cat", {"c": 1, "d": 0}), ("dog", {"c": 0, "d": 1}), ("cat dog", {"c": 1, "d": 1})]
    train(nlp, labelled(nlp, [*pairs, ("cow", {"c": 0, "d": 0}), ("dog", {"c": 0})] * 8))
    assert [[p > 0.5 for p in nlp(t).cats.values()] for t in ("dog cat", "dog", "cow")] == [
        [True, True],
        [False, True],
        [False, False],
    ]
    assert nlp.get_pipe(NAME).explain(nlp("dog"), "d").rival == "not d"


def test_preset_cats_stay_unless_overwritten():
    for overwrite in (False, True):
        nlp = trained(NAME, overwrite=overwrite)
        doc = nlp.make_doc("awful and dirty")
        doc.cats = {"positive": 1.0, "spam": 0.3}
        cats = nlp(doc).cats
        assert (cats["negative"] > 0.5, cats["spam"]) == (overwrite, 0.3)


def test_the_users_own_columns():
    nlp = blank(
        NAME, model=BARE | {"units": [], "columns": ["stars", "Topic"], "algorithm": "logistic"}
    )
    data = examples(nlp)
    assert train(nlp, data).evaluate(data)["cats_acc"] == 1
    doc = nlp.make_doc("x")
    with pytest.raises(ClassicError, match=r"column 'stars'.*doc\._\.columns"):
        nlp(doc)
    doc._.columns = {"stars": "4,5", "topic": None}
    assert nlp(doc).cats["positive"] > 0.7
    doc._.columns = {"stars": "many", "topic": "food"}
    with pytest.raises(ClassicError, match="holds numbers, but here it has 'many'"):
        nlp(doc)


def test_lemmas_come_from_the_pipes_before():
    nlp = blank("classic_crf_tagger", "classic_lemmatizer", NAME, model=BARE | {"units": ["lemma"]})
    data = labelled(nlp, [("We ate", {"food": 1}), ("We swam", {"sport": 1})])
    with nlp.select_pipes(enable=NAME):
        nlp.initialize(lambda: data)
        with pytest.raises(ClassicError, match="classic_lemmatizer"):
            nlp("They eat")
    assert nlp("They eat").cats["food"] > 0.5


@pytest.mark.parametrize(
    ("model", "cats", "message"),
    [
        ({}, [{"a": 1, "b": 0}] * 2, "the same labels"),
        ({}, [{"a": 3}, {"a": 0}], "not from 0 to 1"),
        ({}, [{str(i): 1} for i in range(200)], "the right column"),
        ({"exclusive": True}, [{"a": 1, "b": 1}, {"a": 0, "b": 1}], "just one"),
        ({"units": "lower"}, [], "must be a list of|not a valid sequence"),  # or spaCy's words
    ],
)
def test_what_cannot_be_learned(model, cats, message):
    with pytest.raises(ValueError, match=message):
        train(nlp := blank(NAME, model=model), labelled(nlp, (("x", gold) for gold in cats)))


@pytest.mark.parametrize(
    ("settings", "text", "names"),
    [
        ({"ngrams": 2}, "A b a", ["a", "a b", "b", "b a"]),
        ({"units": ["stem"]}, "Runs running", ["runs"]),
        ({"units": ["word", "norm"]}, "Do", ["norm: do", "word: Do"]),
        ({"negation": True}, "not so hot, cold", [",", "NOT_hot", "NOT_so", "cold", "not"]),
        ({"drop": ["stop_words", "urls", "punctuation"]}, "The cat, http://a.b", ["cat"]),
        ({"drop": ["markup"]}, 'fine.<br /><a href="x y">cat</a>&amp;', [".", "cat", "fine"]),
        ({"max_features": 1, "min_count": 2}, "a b", ["a"]),
    ],
)
def test_features(settings, text, names):
    others = ["a"] * ("min_count" in settings)
    features = TextFeatures(**BARE | settings).fit([text, "", *others])
    assert features.get_feature_names_out().tolist() == names


def test_tfidf_is_scikit_learns():
    texts = STORY.split("\n\n")
    ours = TextFeatures(**BARE | {"weighting": "tfidf", "ngrams": 2})
    nlp = spacy.blank("en")
    theirs = TfidfVectorizer(
        tokenizer=lambda text: [t.text for t in nlp(text) if not t.is_space],
        **{"token_pattern": None, "ngram_range": (1, 2), "sublinear_tf": True},
    )
    texts = [text.encode("ascii", "ignore").decode().lower() for text in texts]
    np.testing.assert_allclose(
        *(tool.fit_transform(texts).toarray() for tool in (ours, theirs)), atol=1e-6
    )


def test_a_forest_over_rows():
    rows = list(csv.DictReader((DEMO / "reviews.csv").read_text().splitlines()))
    labels = [row["label"] for row in rows]
    forest = make_pipeline(TextFeatures(columns=["stars"]), RandomForestClassifier(random_state=0))
    copy = pickle.loads(pickle.dumps(clone(forest).fit(rows, labels)))
    assert copy.predict(rows).tolist() == labels


def network(name, pipe="textcat"):
    model = {"@architectures": f"spacy_classic.{name}.v1", "width": 16, "hidden": 16, "rows": 500}
    return blank(pipe, model=model | {"exclusive_classes": pipe == "textcat"})


@pytest.mark.parametrize("name", ["TextCNN", "TextBiLSTM"])
@pytest.mark.parametrize("pipe", ["textcat", "textcat_multilabel"])
def test_a_network_learns_in_spacys_textcat(name, pipe, tmp_path):
    nlp = network(name, pipe)
    data = examples(nlp)
    assert train(nlp, data, steps=40).evaluate(data)["cats_macro_f"] > 0.95
    nlp.to_disk(tmp_path)
    texts = [STORY, "", "\n", "Awful fish"]
    for text, doc in zip(texts, spacy.load(tmp_path).pipe(texts), strict=True):
        assert not text or doc.cats == pytest.approx(nlp(text).cats, abs=1e-4)
