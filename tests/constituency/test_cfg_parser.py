import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from helpers import DEMO, ROOT, blank, run, sentence
from spacy_classic import ClassicError

NAME = "classic_cfg_parser"
GRAMMAR = """S -> NP VP
NP -> 'the' Adj N | Name
Adj -> 'old' |
N -> "dog's" | 'cat'
Name -> 'Ann'
VP -> V | V NP
V -> 'sees' | barks
"""


def pipeline(tmp_path, text=GRAMMAR, **config):
    (tmp_path / "g.cfg").write_bytes(text.encode(config.get("encoding", "utf-8")))
    return blank(NAME, grammar=str(tmp_path / "g.cfg"), **config)


def test_the_tree_is_in_the_users_rules_and_travels(tmp_path):
    doc = pipeline(tmp_path)("the cat\nsees Ann")
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("xx").vocab)
    assert str(copy[:]._.tree) == "(S (NP the (Adj) (N cat)) (VP (V sees) (NP (Name Ann))))"
    assert [(s.label_, s.text) for s in copy.spans["constituents"]][1:] == [
        ("NP", "the cat"),
        ("VP", "sees Ann"),
        ("NP", "Ann"),
    ]
    assert not doc.has_annotation("TAG")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("the emu sees Bo", "lacks 'emu', 'Bo'."),
        ("The cat sees", "'The' (it has 'the')"),
        ("Ann barks", "has barks without quotes"),
        ("the dog's", "'dog' (it has \"dog's\")"),
        ("Ann Ann", "join them in this order. These symbols have no rules: barks."),
        ("the old cat sees the old cat", "7 words, and max_length is 6"),
    ],
)
def test_a_sentence_without_a_parse_has_no_tree_and_a_reason(words, reason, tmp_path):
    nlp = pipeline(tmp_path, max_length=6)
    doc = nlp(f"Ann sees\n\n{words}")
    good, bad = doc.sents
    assert (str(good._.tree), bad._.tree) == ("(S (NP (Name Ann)) (VP (V sees)))", None)
    assert nlp.get_pipe(NAME).why_not(good) is None
    assert reason in nlp.get_pipe(NAME).why_not(bad)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GRAMMAR.replace("\n", "\r\n\r\n"),
        GRAMMAR.replace("\n", "\r"),
        "# A title\nX -> 'x'\n%start S\n" + GRAMMAR.replace("\n", "  # it's a comment\n"),
        GRAMMAR.replace(" -> ", "->").replace(" | ", "\\\n|"),
        GRAMMAR.replace(" -> ", "\t→ ").replace(" | ", "\n  | ") + GRAMMAR,
    ],
)
def test_a_grammar_as_people_save_it(text, tmp_path):
    nlp = pipeline(tmp_path, text)
    trees = nlp.get_pipe(NAME).parses(sentence(nlp, "the dog's sees"))
    assert list(map(str, trees)) == ["(S (NP the (Adj) (N dog's)) (VP (V sees)))"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> A\nA 'a'", "line 2: this has no ->"),
        ("S -> A\nA B -> 'a'", "line 2: a rule has one unquoted symbol"),
        ("S -> A A -> 'a'", "line 1: the rule has a second ->"),
        ("\nS -> 'a", "line 2: a ' is not closed"),
        ("S -> ‘a’", "line 1: '‘' cannot be part of a symbol"),
        ("S -> A [1]\nA -> 'a' [0.5]\nA -> 'b' [0.3]", "line 2: the probabilities of A sum to 0.8"),
        ("S -> 'a' [0,5] | 'b' [0,5]", r"line 1: \[0,5\] is not a probability"),
        ("S -> 'a' [1.0] | 'b'", "line 1: a rule of S has no probability"),
        ("S -> 'a' [.5] 'b' [.5]", "line 1: the rule has a second probability"),
        ("S -> A [1]\nA -> A [1] | 'a' [0.005]", "line 2: A leads back to itself"),
        ("%start T\nS -> 'a'", "line 1: the start symbol T has no rules"),
        ("# nothing", "has no rules"),
    ],
)
def test_a_broken_grammar_names_the_file_the_line_and_the_cause(text, message, tmp_path):
    with pytest.raises(ClassicError, match=f"g.cfg,? {message}"):
        pipeline(tmp_path, text)("a")


def test_a_saved_pipeline_does_not_need_the_file(tmp_path):
    pipeline(tmp_path, "S -> 'é'", encoding="latin-1").to_disk(tmp_path / "saved")
    (tmp_path / "g.cfg").unlink()
    assert str(spacy.load(tmp_path / "saved")("é")[:]._.tree) == "(S é)"


def test_it_says_what_it_lacks(tmp_path):
    with pytest.raises(ClassicError, match="has no grammar"):
        blank(NAME, grammar=None)("Hi")
    nlp = pipeline(tmp_path, max_length=2)
    parser = nlp.get_pipe(NAME)
    with pytest.raises(ClassicError, match="no probabilities"):
        parser.log_prob(nlp("Ann sees"))
    with pytest.raises(ClassicError, match="max_length of classic_cfg_parser is 2"):
        parser.count_parses(nlp("Ann sees Ann"))
    with pytest.raises(ClassicError, match="shortest sentence has 2 words"):
        parser.generate(1, max_length=1)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_tree_that_is_there_stays_unless_overwritten(overwrite, tmp_path):
    nlp = pipeline(tmp_path, overwrite=overwrite)
    doc = Doc(nlp.vocab, ["Ann", "sees"])
    doc[:]._.tree = "(Mine Ann sees)"
    assert nlp(doc)[:]._.tree.label == ("S" if overwrite else "Mine")


def test_phrases_on_the_doc_choose_among_the_parses():
    nlp = blank(NAME)
    doc = nlp.make_doc("Anna saw the captain with a telescope.")
    assert "(VP (VP" in str(nlp(doc.copy())[:]._.tree)
    doc.spans["constituents"] = [Span(doc, 2, 7, "NP")]
    tree = nlp(doc)[:]._.tree
    assert "(V saw) (NP (NP" in str(tree)
    assert [sent._.tree for sent in nlp(Doc.from_docs([doc, doc])).sents] == [tree, tree]


def test_a_sentence_may_be_a_list_of_words():
    parser = blank(NAME).get_pipe(NAME)
    assert all(parser.count_parses(words) > 0 for words in parser.generate(20, seed=0))


def test_its_config_assembles_and_annotates(tmp_path):
    config, grammar = ROOT / "configs" / "cfg_parser.cfg", DEMO / "grammar.cfg"
    run("spacy", "assemble", config, tmp_path / "out", "--paths.grammar", grammar)
    arguments = "annotate", "-m", tmp_path / "out", "-f", "brackets"
    lines = run("spacy_classic", *arguments, input=b"Tom swam. Tom left.").stdout.decode()
    assert lines == "\n(S (NP (Name Tom)) (VP (V left)) .)\n"


@pytest.mark.parametrize(
    ("grammar", "words", "symbols", "start"),
    [
        ("N -> 'cats' | 'dogs'\nV -> 'sleep'\nS -> N V", "cats sleep", "S", "N"),
        ("Name -> 'Ann'\nGreeting -> 'hello' Name", "hello Ann", "Greeting", "Name"),
        ("A -> 'a'\nVP -> 'go' E A 'b'\nE ->\nS -> VP", "go a b", "S or VP", "A"),
        ("A -> 'a' [1]\nS -> S [0.5] | A A [0.5]", "a a", "S", "A"),
    ],
)
def test_words_that_make_another_symbol_than_the_start(grammar, words, symbols, start, tmp_path):
    reason = pipeline(tmp_path, grammar).get_pipe(NAME).why_not(words.split())
    assert reason.startswith(f"The words make {symbols}, but the start symbol is {start}.")
    mended = pipeline(tmp_path, f"{reason.split('`')[1]}\n{grammar}")
    assert mended.get_pipe(NAME).why_not(words.split()) is None


def test_a_rule_without_any_chance_is_the_reason(tmp_path):
    parser = pipeline(tmp_path, "S -> 'a' [1] | 'a' 'b' [0]").get_pipe(NAME)
    assert "probability is 0" in parser.why_not(["a", "b"])
    assert "no rules that join them" in parser.why_not(["b", "a"])
    assert "no rules that join them" in parser.why_not([])
