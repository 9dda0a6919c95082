import json

import numpy as np
import pytest

from helpers import DEMO, blank, examples, invoke, trained
from spacy_classic import ClassicError
from spacy_classic.formats.fact_questions import FactQuestionCorpus
from spacy_classic.kb import Fact, chart, graph, parse_form, read_facts

NAME = "classic_kb_qa"
CITIES = '~type("city")'


@pytest.fixture(scope="module")
def untrained():
    return blank(NAME)


@pytest.mark.parametrize(
    ("form", "answers"),
    {
        'country(birth-place("Emmy Noether"))': "Germany",
        'and(~birth-place("London"), ~birth-year(1912))': "Alan Turing",
        'or("Cork", "Dublin", "Cork")': "Cork|Dublin",
        f'except({CITIES}, ~country("Ireland"))': "London|Erlangen",
        f'and({CITIES}, not(~country("Ireland")))': "London|Erlangen",
        f"count({CITIES})": "4",
        'count(~country("Cork"))': "0",
        f"argmin({CITIES}, population)": "Erlangen",
        "argmax(all, birth-year)": "Alan Turing",
        'sum(~country("Ireland"), population)': "817000",
        f"most(country(all), ~country, {CITIES})": "Ireland",
        f"fewest({CITIES}, ~birth-place, all)": "Cork|Dublin",
        'more(population, "Cork")': "London|Dublin",
        "less(birth-year, 1850)": "Ada Lovelace",
    }.items(),
)
def test_forms(untrained, form, answers):
    assert untrained.get_pipe(NAME).run(form) == answers.split("|")
    assert str(parse_form(form)) == form


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("count(", "ends too soon"),
        ('argmax(all, "Cork")', "no relation"),
        ('"Cork" "Cork"', "follows its end"),
        ("not(" * 99, "deep"),
        ('mayor("Cork")', "no.*relation 'mayor'|No fact has the relation"),
        ('"Oslo"', "No fact has 'Oslo'"),
    ],
)
def test_a_broken_form(untrained, form, cause):
    with pytest.raises(ClassicError, match=cause):
        untrained.get_pipe(NAME).run(form)


def test_a_large_join_is_refused(untrained, monkeypatch):
    monkeypatch.setattr(graph, "MAX_JOIN", 3)
    with pytest.raises(ClassicError, match="would join 4 facts"):
        untrained.get_pipe(NAME).run("population(all)")


@pytest.mark.parametrize(
    ("question", "answers"),
    {
        "When was Ada Lovelace born?": ["1815"],
        "where was ada lovelace born": ["London"],
        "When was Turing born?": ["1912"],
        "Who was born in Erlangen?": ["Emmy Noether"],
        "How many people live in Cork?": ["224000"],
        "In what country was Emmy Noether born?": ["Germany"],
        "What does Ada Lovelace eat?": [],
    }.items(),
)
def test_untrained_it_matches_the_names_of_relations(untrained, question, answers):
    assert untrained(question)._.answers == answers


FAMILY = """Ada Lovelace|birth-year|1815;Ada Lovelace|death-year|1852;Ada Lovelace|father|Lord Byron
Ada Lovelace|spouse|William King;Lord Byron|birth-year|1788;Lord Byron|mother|Catherine Gordon
Emma|author|Jane Austen;Emma|published|1815;Paris|capital-of|France;Paris|birth-place|Troy"""


@pytest.mark.parametrize(
    ("question", "answers", "note"),
    [
        ("When was Ada Lovelace's father born?", ["1788"], ""),
        ("Who was William King's wife?", ["Ada Lovelace"], ""),
        ("Whose father was Lord Byron?", ["Ada Lovelace"], ""),
        ("What is the capital of France?", ["Paris"], ""),
        ("Which country is Paris the capital of?", ["France"], ""),
        ("What year was Emma published?", ["1815"], ""),
        ("Who was born in 1815 in France?", ["Ada Lovelace"], "no account of 'France'"),
        ("Where did Ada Lovelace die?", [], "No fact fits"),
        ("When was Paris born?", [], "No fact fits"),
        ("Who was Ada Lovelace's mother?", [], "No fact fits"),
        ("Who was Lord Byron's father?", [], "No fact fits"),
        ("Who is Lord Byron's daughter?", [], "No fact fits"),
        ("When was Ada Lovelace's husband born?", [], "No fact fits"),
        ("Who is Jane Austen?", [], "No fact fits"),
        ("Who was born before 1815?", [], "To read 'before'"),
        ("Who wasn't born in 1815?", [], "To read 'not'"),
        ("Was Ada Lovelace born in Paris?", [], "yes or no"),
    ],
)
def test_untrained_it_does_not_pass_off_the_nearest_fact(untrained, question, answers, note):
    pipe = untrained.create_pipe(NAME)
    pipe.set_facts(fact.split("|") for fact in FAMILY.replace("\n", ";").split(";"))
    reading = pipe.read(question)
    assert reading.answers == answers
    assert note in " ".join(reading.notes) if note else not reading.notes


def test_it_shows_the_form_and_the_facts(untrained):
    doc = untrained("In what country was Emmy Noether born?")
    assert doc._.logical_form == 'country(birth-place("Emmy Noether"))'
    assert untrained.get_pipe(NAME).facts_used(doc) == [
        ("Emmy Noether", "birth-place", "Erlangen"),
        ("Erlangen", "country", "Germany"),
    ]
    assert "Erlangen | country | Germany" in invoke("ask", DEMO / "facts.tsv", doc.text)


def test_unknown_and_ambiguous_names_are_reported():
    pipe = blank(NAME).get_pipe(NAME)
    pipe.set_facts([("Perth (Scotland)", "population", 47), ("Perth (Australia)", "population", 2)])
    assert pipe.read("What is the population of Oslo?").notes == ["No fact has 'Oslo'."]
    reading = pipe.read("What is the population of Perth?")
    assert reading.answers == ["47", "2"]
    assert "ambiguous: Perth (Scotland); Perth (Australia)" in reading.notes[0]


def test_it_learns_from_forms_and_from_answers():
    nlp = trained(NAME, lang="en")
    for question, answers in {
        "What is the homeland of Alan Turing?": ["England"],
        "How many cities are in England?": ["1"],
        "What is the largest city in Germany?": ["Erlangen"],
        "Which cities have more than 1000000 people?": ["London"],
    }.items():
        assert nlp(question)._.answers == answers
    ranked = nlp.get_pipe(NAME).nbest("Who was born in London?", 3)
    assert ranked[0][0] == '~birth-place("London")'
    assert 0.5 < sum(np.exp(score) for _, score in ranked) <= 1.001
    assert len(examples(nlp)) == 13


def test_the_charts_expectations_are_the_gradient_of_its_total():
    random = np.random.default_rng(0)
    weights = chart.Weights(
        *np.triu(random.random((3, 2, 4, 4))), random.random((2, 2)), random.random(2)
    )
    total, counts = chart.expectations(weights, 3)
    for array, expected in zip(weights, counts, strict=True):
        step = 1e-6 * random.random(array.shape)
        array *= np.exp(step)
        assert chart.expectations(weights, 3)[0] - total == pytest.approx(
            (step * expected).sum(), rel=1e-3
        )
        array /= np.exp(step)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.tsv", "Ada, Countess\tborn\t1815\n"),
        ("f.txt", "# facts\nAda, Countess|born|1815"),
        (
            "f.csv",
            '\ufeffMy facts\r\n\r\nObject;Subject;Relation\r\n1815;"Ada, Countess";born\r\n;;\r\n',
        ),
        (
            "f.nt",
            '# c\n<http://x/Ada%2C_Countess> <http://x#born> "18\\u00315"^^<http://x/year> .\n',
        ),
    ],
)
def test_facts_as_people_save_them(name, text, tmp_path):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    assert read_facts(tmp_path / name) == [Fact("Ada, Countess", "born", "1815")]


def test_a_broken_fact_or_form_gives_its_line(untrained, tmp_path):
    for name, text in {"f.tsv": "a\tb\tc\na\tb\n", "f.nt": "<a> <b> <c> .\n<a> b .\n"}.items():
        (tmp_path / name).write_text(text)
        with pytest.raises(ClassicError, match=f"{name}, line 2"):
            read_facts(tmp_path / name)
    (tmp_path / "q.jsonl").write_text("\n" + json.dumps({"question": "Who?", "form": "count("}))
    with pytest.raises(ClassicError, match=r"q\.jsonl, line 2: Cannot read the form"):
        list(FactQuestionCorpus(tmp_path / "q.jsonl")(untrained))


def test_a_record_without_answers_is_scored_by_its_form(tmp_path):
    records = [
        {"question": "What is the country of Cork?", "form": f'country("{city}")'}
        for city in ("Dublin", "London")
    ]
    (path := tmp_path / "forms.jsonl").write_text("\n".join(map(json.dumps, records)))
    nlp = blank(NAME)
    assert nlp.evaluate(list(FactQuestionCorpus(path)(nlp)))["answers_acc"] == 0.5
