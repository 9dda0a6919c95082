import json
from math import exp

import numpy as np
import pytest
import spacy

import spacy_classic
from devices import DEVICES
from helpers import DEMO, STORY, examples, invoke, train
from spacy_classic import ClassicError
from spacy_classic.formats.squad import QuestionCorpus
from spacy_classic.qa import Asker, read_question
from spacy_classic.qa.asking import bundled_reader
from spacy_classic.qa.bilstm import compare, shortened
from spacy_classic.qa.neural import _spans
from spacy_classic.qa.scorer import answer_scores
from spacy_classic.search import Index
from tiny_models import tiny
from two_texts import assert_gradient, assert_same_on

NAME = "classic_qa"
ROWS = [json.loads(line) for line in (DEMO / "questions.jsonl").read_text().splitlines()]
TEXTS = list(dict.fromkeys(row["context"] for row in ROWS))


@pytest.fixture(scope="module")
def nlp():
    return bundled_reader()


def asked(nlp, text, question):
    (doc := nlp.make_doc(text))._.question = question
    return nlp(doc)


@pytest.mark.parametrize(
    ("question", "asks", "word"),
    [
        ("Which German city has a zoo ?", "which", "city"),
        ("What kind of bird sang ?", "what", "bird"),
        ("What is the name of Ada 's first dog ?", "what", "dog"),
        ("How many large boats sank ?", "how many", "boats"),
        ("When she left , who cried ?", "who", ""),
        ("He built what ?", "what", ""),
    ],
)
def test_what_a_question_asks(question, asks, word):
    found = read_question(question.split(), "en")
    assert (found.asks, found.answer_type_word) == (asks, word)


@pytest.mark.parametrize(("reader", "least"), [("ranker", 0.85), ("entity", 0.7)])
def test_the_bundled_readers_answer_plain_questions(reader, least):
    (nlp := bundled_reader()).get_pipe(NAME).reader = reader
    assert nlp.evaluate(examples(nlp)[:-1])["spans_answers_f"] > least


def test_it_explains_itself(nlp):
    doc, pipe = asked(nlp, TEXTS[1], "When was the lighthouse built?"), nlp.get_pipe(NAME)
    best = doc.spans["answers"][0]
    why = pipe.explain(best)
    assert (best.text, next(iter(pipe.answer_types(doc._.question)))) == ("1851", "DATE")
    assert why.probability == pytest.approx(best._.probability, abs=0.02)
    assert sum(reason.weight for reason in why.reasons) == pytest.approx(why.margin, abs=0.01)
    assert why.margin > 0
    assert exp(pipe.nbest(doc, 1)[0][1]) == pytest.approx(best._.probability, abs=1e-3)


def test_it_can_say_that_it_does_not_know(nlp):
    for question in ("Who composed the Moonlight Sonata?", "", "?"):
        assert not asked(nlp, TEXTS[1], question).spans["answers"]


def test_an_answer_is_not_the_questions_own_words(nlp):
    doc = asked(nlp, "Aristotle taught that virtue is a habit.", "Who taught Aristotle?")
    assert "Aristotle" not in [span.text for span in doc.spans["answers"]]


def test_a_new_question_gets_new_answers_also_in_a_long_text(nlp):
    doc = asked(nlp, STORY * 30 + TEXTS[1] + "\n\n" + STORY * 30, "Who built the lighthouse?")
    assert doc.spans["answers"][0].text == "Tom Reed"
    doc._.question = "When was the lighthouse built?"
    assert nlp.get_pipe(NAME)(doc).spans["answers"][0].text == "1851"


def test_it_names_what_it_lacks(nlp):
    (doc := nlp.make_doc(TEXTS[0]))._.question = "Who?"
    with pytest.raises(ClassicError, match=r"add_pipe\('classic_ner'"):
        nlp(doc, disable=["classic_ner"])
    (doc := spacy_classic.load("en_web", exclude="vectors")(TEXTS[0]))._.question = "Who?"
    with pytest.raises(ClassicError, match="trained on parses that have no"):
        nlp.get_pipe(NAME)(doc)


def test_asking_an_index(nlp, tmp_path):
    (index := Index.build(TEXTS)).save(tmp_path)
    best = Asker(index, nlp)("Who built the lighthouse?")[0]
    assert (best.text, best.source, best.sentence) == (
        "Tom Reed",
        1,
        "Tom Reed built the lighthouse in 1851.",
    )
    assert "Answer type: CARDINAL" in invoke("ask", tmp_path, "How many boats sank?", "--explain")
    assert invoke("ask", tmp_path, "Who is Beethoven?").startswith("I do not know.\nNo document")

    class Stubborn(Asker):
        def formulate(self, question):
            return "museum"

    assert {answer.source for answer in Stubborn(index, nlp)("Who opened it?")} <= {2}


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Who taught Aristotle?", "Aristotle taught Alexander about medicine and logic."),
        ("When did Andorra join NATO?", "Albania joined NATO on 1 April 2009."),
        ("When did Lincoln visit Japan?", "Northrop visited Japan in 1883."),
        ("Who is the president of Peru?", "Large temples stand in Peru."),
    ],
)
def test_a_sentence_that_resembles_the_question_gives_no_likely_answer(nlp, question, text):
    index = Index.build([text, *TEXTS, "Andorra is small.", "Lincoln was a president."])
    assert not Asker(index, nlp, threshold=0.4)(question)


def test_a_passage_with_the_keywords_in_one_sentence_comes_first(nlp):
    apart = "The tower is old. The tower is tall. Rooks built nests. Wasps built more."
    index = Index.build([apart, "It rained for days on end.\nTom Reed built the tower.", *TEXTS])
    assert index.search("built tower", feedback=False)[0].id == 0
    asker = Asker(index, nlp)
    assert asker.retrieve("built tower")[0].id == 1
    best = asker("Who built the tower?")[0]
    assert (best.text, best.source, best.line) == ("Tom Reed", 1, 2)


def test_squads_scores():
    assert answer_scores("The Old, Boat", ["old boat", "ferry"]) == (1, 1)
    assert answer_scores("old red boat", ["a boat"]) == (0, 0.5)


def test_the_forms_of_a_corpus(tmp_path):
    spacy_classic.register_extensions()
    qa = {"question": "Who?", "answers": [{"text": "Ann", "answer_start": 8}]}
    whole = {"data": [{"paragraphs": [{"context": "Ann saw Ann", "qas": [qa]}]}]}
    flat = qa | {"context": "Ann saw Ann", "answers": {"text": ["Ann"], "answer_start": [8]}}
    for name, text, start in [
        ("a.json", json.dumps(whole, indent=1), 2),
        ("b.jsonl", json.dumps(flat), 2),
        ("b.jsonl", json.dumps(flat).replace("[8]", "[8.0]"), 2),
        ("c.csv", "Question;Text;Answer\nWho?;Ann saw Ann;ann\n", 0),
        ("c.csv", "Question;Text;Answer\nWho?;Anna saw Ann;Ann\n", 2),
    ]:
        (tmp_path / name).write_text(text)
        (example,) = QuestionCorpus(tmp_path / name)(spacy.blank("en"))
        assert (example.predicted._.question, example.reference.spans["answers"][0].start) == (
            "Who?",
            start,
        )
    (tmp_path / "c.csv").write_text("question,text,answer\nWho?,Hi Ann  Lee,Ann Lee\n")
    (spaced,) = QuestionCorpus(tmp_path / "c.csv")(spacy.blank("en"))
    assert spaced.reference.spans["answers"][0].text == "Ann  Lee"
    (tmp_path / "c.csv").write_text("question,text,answer\nWho?,Ann,Tom\n")
    with pytest.raises(ClassicError, match=r"line 2: .*'Tom' is not in the text"):
        list(QuestionCorpus(tmp_path / "c.csv")(spacy.blank("en")))


def network(name):
    encoder = {"name": tiny(longest=128), "dropout": 0, "learn_rate": 0.003, "warmup": 0}
    settings = {"tok2vec": {"@architectures": "spacy_classic.Transformer.v1", **encoder}}
    if name == "BiLSTMReader":
        settings = {"width": 16, "hidden": 12, "rows": 300, "knowledge": None}
    model = {"@architectures": f"spacy_classic.{name}.v1", **settings}
    (nlp := spacy.blank("en")).add_pipe(NAME, config={"model": model})
    return nlp


@pytest.fixture(params=["BiLSTMReader", "TransformerReader"])
def name(request):
    return request.param


def test_a_networks_gradient(name):
    nlp = network(name)
    assert_gradient(train(nlp, examples(nlp), steps=1).get_pipe(NAME), examples(nlp)[-4:])


def test_training_leaves_out_only_sentences_without_the_answer():
    pipe = train(nlp := network("BiLSTMReader"), examples(nlp), steps=1).get_pipe(NAME)
    gold = pipe.read_gold(examples(nlp))
    (words, found), is_kept = shortened(pipe.model, gold.words, gold.targets)
    whole, starts = compare(pipe.model, gold.words), gold.words.sentences.offsets
    assert not is_kept.all()
    for start, answers in zip(starts, gold.targets, strict=False):
        assert all(is_kept[start + first : start + end].all() for first, end in answers)
    assert (found.features[: is_kept.sum()] == whole.features[: len(is_kept)][is_kept]).all()
    assert (words.sentences.words[found.asking] == gold.words.sentences.words[whole.asking]).all()


def test_a_network_learns_and_is_saved(name, tmp_path):
    nlp = network(name)
    train(nlp, examples(nlp)[8:], steps=120).to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded.evaluate(examples(loaded)[8:])["spans_answers_f"] > 0.8
    assert not asked(loaded, " ", "Who?").spans["answers"]
    for question in ("Who left?", "how", "What is", "x", "The - of?"):
        assert loaded.get_pipe(NAME).nbest(loaded(STORY * 2), 1, question)


@pytest.mark.parametrize("device", DEVICES)
def test_a_device_gives_the_loss_of_the_cpu(name, device):
    nlp = network(name)
    saved = train(nlp, examples(nlp), steps=2).to_bytes()
    assert_same_on(device, lambda: network(name).from_bytes(saved), examples, NAME)


def test_a_start_and_an_end_that_are_no_span_take_no_probability():
    scores = np.full((100, 2), -50.0)
    scores[[3, 80], 0] = scores[[4, 81], 1] = 0  # as likely as no answer
    found = _spans(scores, 2)
    assert sorted(answer[:2] for answer in found) == [(3, 5), (80, 82)]
    assert [answer[2] for answer in found] == pytest.approx([1 / 3, 1 / 3])
