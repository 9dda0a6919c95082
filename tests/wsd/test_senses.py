"""The bundled weights, and WordNet behind them."""

from math import exp

import pytest
from spacy.tokens import Doc, Span

from helpers import STORY, asset, blank, sentence
from spacy_classic import ClassicError
from spacy_classic.wsd import component
from spacy_classic.wsd.lesk import METHODS

BEFORE = ["classic_crf_tagger", "classic_lemmatizer"]
RIVER, MONEY = "bank%1:17:01::", "bank%1:14:00::"
FISHING, SAVING = (
    "We fished from the muddy bank of the river.",
    "The bank lends money for a mortgage.",
)


@pytest.fixture(scope="module", params=["classic_lesk", "classic_wsd"])
def nlp(request):
    return blank(*BEFORE, request.param)


def sense(doc, word):
    return next(token for token in doc if token.text == word)._.sense


def lemmas(doc):
    return [span.label_.partition("%")[0] for span in doc.spans["senses"]]


def test_the_context_decides(nlp):
    assert [sense(nlp(text), "bank").key for text in (FISHING, SAVING)] == [RIVER, MONEY]


def test_ranks_agree_with_the_doc_and_show_the_shared_words(nlp):
    doc, pipe = nlp(f"{STORY}\n\n{SAVING}"), nlp.pipeline[-1][1]
    bank = doc[-7]
    best, *rest = ranked = pipe.rank(bank)
    assert (best.key, best.score) == (MONEY, pytest.approx(bank._.sense.score, abs=1e-4))
    assert {"lends", "money", "mortgage"} <= set(best.overlap)
    assert (len(rest), sum(sense.score for sense in ranked)) == (9, pytest.approx(1))
    assert pipe.marginals(doc[-7:-5])[0] == pytest.approx(
        {k: exp(p) for k, p in pipe.nbest(bank, 10)}
    )
    assert pipe.rank(doc[-1]) == []


def test_an_explanation_adds_up(english):
    doc = english(SAVING)
    verdict = english.get_pipe("classic_wsd").explain(doc[1])
    assert (verdict.label, verdict.probability) == (
        MONEY,
        pytest.approx(doc[1]._.sense.score, abs=1e-4),
    )
    assert {"Lesk", "lemma[-1]=the"} <= dict(verdict.reasons).keys()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("prior", [True, False])
def test_each_method(method, prior):
    nlp = blank(*BEFORE, "classic_lesk", method=method, prior=prior, examples=prior)
    doc = nlp("The bank accepts deposits and lends money.")
    best = nlp.get_pipe("classic_lesk").rank(doc[1])[0]
    assert best.key == doc[1]._.sense.key
    assert (best.key == RIVER, not best.overlap) == (method == "first",) * 2
    assert (nlp("the bank")[1]._.sense.key == RIVER) == (prior or method == "first")


def test_inflections_phrases_and_words_without_a_sense(nlp):
    doc = nlp("The geese gave up two hot dogs, a well-known zorblax and Mary in Paris.")
    assert lemmas(doc) == ["goose", "give_up", "hot_dog", "well-known", "paris"]
    assert sense(doc, "hot") == sense(doc, "dogs")
    assert sense(doc, "dogs").span.text == "hot dogs"
    assert [sense(doc, word) for word in ("The", "zorblax", "Mary")] == [None] * 3


def test_a_parse_joins_a_verb_and_its_particle(english):
    assert lemmas(english("She gave the job up.")) == ["give_up", "job"]


def test_a_corpus_keeps_its_own_phrases():
    nlp = blank("classic_wsd")

    def given(text, pos):
        return lemmas(nlp(sentence(nlp, text, lemmas=text.split(), pos=pos.split())))

    assert given("hot dog", "ADJ NOUN") == ["hot_dog"]
    assert given("young man", "ADJ NOUN") == ["young", "man"]
    assert given("give_up hot dog", "VERB ADJ NOUN") == ["give_up", "hot", "dog"]


def test_presets_stay_unless_overwritten():
    for overwrite in (False, True):
        nlp = blank(*BEFORE, "classic_wsd", overwrite=overwrite)
        doc = nlp.make_doc(SAVING)
        doc.spans["senses"] = [Span(doc, 1, 2, "mine")]
        assert nlp(doc)[1]._.sense.key == (MONEY if overwrite else "mine")
        assert lemmas(doc)[1:] == ["lend", "money", "mortgage"]


def test_a_correction_counts(nlp):
    doc = nlp(f"{SAVING} Set the file_name of the hot dog.")
    doc.spans["senses"][0] = Span(doc, 1, 2, RIVER, kb_id="other")
    assert doc[1]._.sense.key == nlp(doc)[1]._.sense.key == RIVER
    assert (doc.spans["senses"][0].kb_id_, lemmas(doc)[-1]) == ("other", "hot_dog")


def test_runs_change_nothing(nlp, monkeypatch):
    expected = nlp(STORY * 6)
    monkeypatch.setattr(component, "RUN", 50)
    doc = nlp(STORY * 6)
    assert doc.spans["senses"].attrs == expected.spans["senses"].attrs


def test_senses_follow_joins_and_merges(nlp):
    doc = Doc.from_docs([nlp(FISHING), nlp(SAVING)])
    assert doc[-7]._.sense.key == MONEY
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])
    assert (doc[4]._.sense, doc[-7]._.sense.key) == (None, MONEY)


def test_a_score_that_a_route_loses_is_missing(nlp):
    doc = nlp(SAVING)
    assert 0 < doc[1]._.sense.score < 1
    for copy in (Doc.from_docs([doc, doc.copy()]), Doc(doc.vocab).from_json(doc.to_json())):
        assert (copy[1]._.sense.key, copy[1]._.sense.score) == (MONEY, None)
        assert nlp(copy)[1]._.sense.score is None


def test_definitions_need_wordnet(nlp, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_classic.lexical.wordnet._usual_places", lambda: [tmp_path / "none"])
    with pytest.raises(ClassicError, match="spacy-classic download wordnet"):
        _ = sense(nlp(SAVING), "bank").definition
    nlp = blank(*BEFORE, "classic_lesk", wordnet=str(asset("wordnet-3.0")))
    found = sense(nlp(SAVING), "bank")
    assert found.definition.startswith("a financial institution")
    assert ("banking company" in found.synonyms, len(found.examples)) == (True, 2)
    assert sense(nlp("a happy child"), "happy").antonyms == ["unhappy"]


def test_another_wordnet_is_matched_by_key(tmp_path):
    (tmp_path / "index.noun").write_text("bank n 1 0 1 0 00000001\n")
    (tmp_path / "data.noun").write_text("00000001 14 n 01 bank 0 000 | it keeps money\n")
    nlp = blank(*BEFORE, "classic_lesk", wordnet=str(tmp_path))
    assert sense(nlp(SAVING), "bank").definition == "it keeps money"
    with pytest.raises(ClassicError, match=f"a version without {RIVER}"):
        _ = sense(nlp(FISHING), "bank").definition


def test_the_topic_of_the_text_counts_beyond_the_nearest_words():
    nlp, between = (
        blank("classic_crf_tagger", "classic_lemmatizer", "classic_lesk"),
        "It was so, and we were too. " * 20,
    )
    between += "Zib zab zob zub. " * 20

    def chance(topic):
        doc = nlp(f"{topic * 5}{between}The carriage")
        return nlp.get_pipe("classic_lesk").marginals(doc[-1:])[0]["carriage%1:06:00::"]

    assert chance("Horses and ponies wore saddles. ") > 1.1 * chance("Trains left the station. ")
