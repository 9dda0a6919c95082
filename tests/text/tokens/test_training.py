"""The tokenizer learns toy languages: one like French, and one without spaces."""

import json
from random import Random

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from udtools import udeval

import spacy_classic
from helpers import ROOT, assert_valid_conllu, invoke, run
from spacy_classic.core.words import form
from spacy_classic.formats.conllu_writer import to_conllu
from spacy_classic.formats.corpus import Corpus
from spacy_classic.text import share_spelling

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy_classic.Tokenizer.v1"}}}
NOUNS = ["chat", "film", "pont", "mur", "lit", "parc"]
VERBS = ["parl", "chant", "port", "donn", "mang", "jou", "lav", "pos", "tir", "lev", "cach", "ferm"]


def conllu(tokens):
    """A token is its text, and its words as (form, UPOS, head, relation). The last two touch."""
    text = " ".join(token for token, *_ in tokens[:-1]) + tokens[-1][0]
    lines, n = [f"# text = {text}"], 0
    for token, *words in tokens:
        lines += [f"{n + 1}-{n + len(words)}\t{token}" + "\t_" * 8] * (len(words) > 1)
        for word, pos, head, relation in words:
            lines.append(f"{(n := n + 1)}\t{word}\t{word}\t{pos}\t_\t_\t{head}\t{relation}\t_\t_")
    return "\n".join(lines) + "\n\n"


def french(random, n):
    def word(text, *annotation):
        return text, (text, *annotation)

    for _ in range(n):
        noun, other, verb = *random.sample(NOUNS, 2), random.choice(VERBS)
        token, *parts = random.choice(["du de le", "des de les", "au à le", "à a a"]).split()
        fused = (token, (parts[0], "ADP", 5, "case"), (parts[1], "DET", 5, "det"))
        subject = [word("Il", "PRON", 2, "nsubj"), word(f"{verb}e", "VERB", 0, "root")]
        phrase = [word("Le", "DET", 2, "det"), word(noun, "NOUN", 0, "root")]
        clitic = (f"{verb}erlo", (f"{verb}er", "VERB", 2, "xcomp"), ("lo", "PRON", 3, "obj"))
        tokens = random.choice(
            [
                [*phrase, fused, word(other, "NOUN", 2, "nmod")],
                [*subject, word("des", "DET", 4, "det"), word(noun, "NOUN", 2, "obj")],
                [*subject, clitic],
            ]
        )
        yield conllu([*tokens, word(".", "PUNCT", 2, "punct")])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("french")
    for name, n in (("train", 300), ("test", 40)):
        (folder / f"{name}.conllu").write_text("".join(french(Random(n), n)), "utf-8")
    paths = ["--paths.train", folder / "train.conllu", "--paths.dev", folder / "test.conllu"]
    run("spacy", "train", ROOT / "configs/pipeline.cfg", "-o", folder, "--nlp.lang", "fr", *paths)
    return folder


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder / "model-best")


def test_a_fused_token_has_its_words_in_the_norms(nlp):
    doc = nlp("Le chat du parc.")
    assert [token.text for token in doc] == ["Le", "chat", "d", "u", "parc", "."]
    assert [(t.norm_, t.lemma_, t.pos_) for t in doc[2:4]] == [
        ("de", "de", "ADP"),
        ("le", "le", "DET"),
    ]
    assert [(span.text, span.label_) for span in doc.spans["multiword_tokens"]] == [("du", "de le")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Le chat des parc.", "Le chat de les parc ."),
        ("Il parle des parc.", "Il parle des parc ."),
        ("Il parle trouverlo.", "Il parle trouver lo ."),
        ("Le chat AU parc.", "Le chat À LE parc ."),
        ("Le chat à parc.", "Le chat a a parc ."),
        ("Le chat d\u200bu parc.", "Le chat de le parc ."),
        ("Le chat a\u0300 parc.", "Le chat a a parc ."),
        ("Le chat (a@b.fr) 3,5€😀.", "Le chat ( a@b.fr ) 3,5 € 😀 ."),
    ],
)
def test_words(nlp, text, expected):
    doc = nlp(text)
    assert (doc.text, " ".join(map(form, doc))) == (text, expected)


def test_the_words_survive_a_docbin_and_reach_the_models(nlp):
    (doc,) = DocBin(docs=[nlp.make_doc("Le chat du parc. Le mur à pont.")]).get_docs(nlp.vocab)
    assert nlp(doc)._.conllu == nlp(doc.text)._.conllu
    sentence = list(doc.sents)[1]
    assert len(nlp.get_pipe("classic_crf_tagger").marginals(sentence)) == len(sentence) == 6
    assert [token.pos_ for token in sentence[2:4]] == ["ADP", "DET"]


def test_merging_a_multiword_token_leaves_one_word(nlp):
    doc = nlp("Le chat du parc. Le mur au pont.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert " ".join(map(form, doc)) == "Le chat du parc . Le mur à le pont ."


def test_conllu_has_multiword_tokens_and_is_read_back(nlp, tmp_path):
    doc = nlp("Le chat du parc. Le mur à pont. Il parle porterlo.")
    (path := tmp_path / "out.conllu").write_text(doc._.conllu, "utf-8")
    assert_valid_conllu(path)
    rows = [line.split("\t")[:2] for line in doc._.conllu.splitlines()]
    assert [row for row in rows if "-" in row[0]] == [
        ["3-4", "du"],
        ["3-4", "à"],
        ["3-4", "porterlo"],
    ]
    (again,) = Corpus(path).docs(path, nlp)
    assert (again.text.strip(), list(map(form, again))) == (doc.text, list(map(form, doc)))


@pytest.mark.parametrize("tokenizer", ["Tokenizer", "RuleTokenizer"])
def test_scores_are_from_raw_text_and_those_of_udeval(folder, tmp_path, tokenizer):
    nlp = spacy.load(folder / "model-best")
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": f"spacy_classic.{tokenizer}.v1"}
    if tokenizer == "RuleTokenizer":
        nlp.tokenizer = spacy.blank("fr", vocab=nlp.vocab).tokenizer
    else:
        nlp.tokenizer.add_special_case("du", [{"ORTH": "du"}])
    nlp.to_disk(tmp_path)
    gold, found = folder / "test.conllu", tmp_path / "found.conllu"
    texts = [line[9:] for line in gold.read_text("utf-8").splitlines() if line.startswith("# text")]
    found.write_text(to_conllu(nlp(" ".join(texts))), "utf-8")
    expected = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, found)))
    scores = json.loads(invoke("evaluate", tmp_path, gold))
    keys = {"Tokens": "token_f", "Words": "word_f", "Sentences": "sents_f", "LAS": "dep_las"}
    assert {name: scores[key] for name, key in keys.items()} == pytest.approx(
        {name: expected[name].f1 for name in keys}
    )
    assert scores["word_f"] < 1


@pytest.mark.parametrize("lang", ["zh", "th", "xx"])
def test_a_language_without_spaces(lang):
    nlp, random = spacy.blank(lang, config=CONFIG), Random(0)
    vocabulary = ["我们", "喜欢", "北京", "大学生", "的", "书", "看", "今天"]
    nlp.add_pipe("classic_hmm_tagger")
    gold = [
        Doc(
            nlp.vocab,
            [*random.choices(vocabulary, k=6), "."],
            [False] * 7,
            pos=["X"] * 6 + ["PUNCT"],
        )
        for _ in range(100)
    ]
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in gold]
    nlp.initialize(lambda: examples)
    expected = ["今天", "我们", "看", "https://a.org/b", "的", "3.5", "书", "。"]
    assert [token.text for token in nlp("".join(expected))] == expected


def test_without_spacing_it_says_so_and_keeps_to_rules(folder, tmp_path, capsys):
    lines = (folder / "train.conllu").read_text("utf-8").splitlines(keepends=True)
    (path := tmp_path / "bare.conllu").write_text("".join(x for x in lines if x[0] != "#"), "utf-8")
    nlp = spacy.blank("fr", config=CONFIG)
    nlp.initialize(lambda: Corpus(path)(nlp))
    assert "lack `# text` and `SpaceAfter=No`" in capsys.readouterr().err
    assert " ".join(map(form, nlp("Le chat du parc, l'ami."))) == "Le chat de le parc , l' ami ."


def test_training_another_pipe_leaves_the_tokenizer_as_it_is(folder):
    nlp = spacy_classic.load(enable="classic_senter")
    before = nlp.tokenizer.to_bytes()
    nlp.initialize(lambda: Corpus(folder / "test.conllu")(nlp))
    assert nlp.tokenizer.to_bytes() == before

    nlp = spacy.blank("en", config=CONFIG)
    nlp.add_pipe("textcat")
    rows = [("It's good.", {"a": 1, "b": 0}), ("Bad, bad!", {"a": 0, "b": 1})]
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(t), {"cats": c}) for t, c in rows])
    assert nlp.tokenizer.to_bytes() == before


def test_the_same_seed_gives_the_same_model(folder, nlp):
    again = spacy.blank("fr", config=CONFIG)
    again.initialize(lambda: Corpus(folder / "train.conllu")(again))
    assert again.tokenizer.to_bytes() == nlp.tokenizer.to_bytes()


def test_the_pipeline_trains_on_a_treebank_without_lemmas(folder, tmp_path):
    rows = [line.split("\t") for line in (folder / "test.conllu").read_text("utf-8").splitlines()]
    text = "".join("\t".join([*r[:2], "_", *r[3:]] if len(r) > 1 else r) + "\n" for r in rows)
    (path := tmp_path / "train.conllu").write_text(text, "utf-8")
    options = ["--nlp.lang", "zh", "--paths.train", path, "--paths.dev", path]
    result = run("spacy", "train", ROOT / "configs/pipeline.cfg", "-o", tmp_path, *options)
    assert b"no lemmas" in result.stderr
    assert "classic_lemmatizer" not in spacy.load(tmp_path / "model-best").pipe_names


@pytest.mark.parametrize(
    ("token", "words", "pieces"),
    [
        ("della", "di la", "del la"),
        ("aux", "à les", "a ux"),
        ("dámelo", "da me lo", "dá me lo"),
        ("im", "in dem", "i m"),
        ("a\u0300s", "a as", "a\u0300 s"),
        ("à", "a a", None),
    ],
)
def test_sharing_a_spelling(token, words, pieces):
    assert share_spelling(token, words.split()) == (pieces and pieces.split())
