import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from helpers import DEMO
from spacy_classic.formats.parallel import looks_tokenized
from spacy_classic.formats.parallel_corpus import ParallelCorpus
from spacy_classic.translation import Detokenizer, fit_detokenizer, spaced_pairs

TEXT = [
    'The man\'s dog (a pug) says "hello", twice.',
    "A well-known dog lives in Paris.",
    '"The cat," said Anna, "is in Paris."',
    "Is the dog old?",
]


def blank(tokenizer="ParallelTokenizer"):
    return spacy.blank("xx", config={"nlp.tokenizer.@tokenizers": f"spacy_classic.{tokenizer}.v1"})


@pytest.fixture(scope="module")
def nlp():
    return blank()


def spaced(doc):
    return [token.text for token in doc], [bool(token.whitespace_) for token in doc]


@pytest.mark.parametrize(
    "text", [*TEXT, 'Paris has "blue-green" trams (the city\'s own), no?', '"A tram."']
)
def test_text_comes_back_from_its_truecased_words(nlp, text):
    detokenizer = Detokenizer(fit_detokenizer(map(spaced, nlp.pipe(TEXT))))
    words = detokenizer.truecase(spaced(nlp(text))[0])
    assert detokenizer(words) == text
    assert not {"The", "A", "Is", "paris"} & set(words)
    assert detokenizer([]) == ""


@given(st.lists(st.sampled_from(["a", "Big", ",", '"', "'s", "."])))
def test_tokenised_text_teaches_a_space_in_every_gap(words):
    detokenizer = Detokenizer(fit_detokenizer([(["The", "dog", "."], [True, True, False])]))
    assert detokenizer(detokenizer.truecase(words)) == " ".join(words)


def test_a_script_without_spaces():
    state = fit_detokenizer(
        [(["我", "用", "Python", "3", "。"], [False, False, True, False, False])]
    )
    assert Detokenizer(state)(["他们", "爱", "Java", "21", "。"]) == "他们爱Java 21。"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mr. smith , a t-shirt .", True),
        ("no marks at all", True),
        ("Why?", False),
        ("Oui, mais où ? Quand ?", False),
        ("我爱你。", False),
    ],
)
def test_tokenised_text_is_told_from_raw(text, expected):
    assert looks_tokenized([text]) == expected


@pytest.mark.parametrize(
    ("line", "tokenizer", "tokenized", "sizes"),
    [
        ("a t-shirt. ||| un t-shirt.", "ParallelTokenizer", None, (5, 5)),
        ("a t-shirt . ||| un t-shirt.", "ParallelTokenizer", None, (3, 5)),
        ("a t-shirt . ||| un t-shirt .", "RuleTokenizer", None, (3, 3)),
        ("a t-shirt ||| un t-shirt", "RuleTokenizer", False, (4, 4)),
        ("a t-shirt. ||| un t-shirt.", "RuleTokenizer", True, (2, 2)),
        ("a t-shirt. ||| un t-shirt.", "Pretokenized", None, (2, 2)),
        ("a t-shirt. ||| un t-shirt. ||| 1-1", "RuleTokenizer", None, (2, 2)),
    ],
)
def test_the_reader_cuts_raw_sides_alone(tmp_path, line, tokenizer, tokenized, sizes):
    (tmp_path / "pairs").write_text(line)
    (example,) = ParallelCorpus(tmp_path / "pairs", tokenized=tokenized)(blank(tokenizer))
    ((source, target, spaces),) = spaced_pairs([example])
    assert (len(source), len(target)) == sizes
    joined = "".join(word + " " * space for word, space in zip(target, spaces, strict=True))
    assert [example.predicted.text.strip(), joined.strip()] == line.split(" ||| ")[:2]


def test_the_tokenizer_follows_the_training_text(tmp_path):
    nlp = blank()
    for line, size in [("yes . ||| oui .", 1), ("yes. ||| oui.", 3)]:
        (tmp_path / "pairs").write_text(line)
        nlp.initialize(lambda: ParallelCorpus(tmp_path / "pairs")(nlp))
        nlp.initialize()
        nlp.to_disk(tmp_path / "nlp")
        copies = spacy.load(tmp_path / "nlp"), blank().from_bytes(nlp.to_bytes())
        for each in (nlp, *copies, pickle.loads(pickle.dumps(nlp))):
            assert len(each("t-shirt")) == size


def test_the_translator_takes_and_gives_raw_text(tmp_path):
    corpus = (DEMO / "corpus.en-fr").read_text("utf-8")
    pairs = [line.split(" ||| ") for line in corpus.splitlines()]
    lines = [f"{a.capitalize()}. ||| {b.capitalize()}.\n" for a, b in pairs]
    (tmp_path / "pairs").write_text("".join(lines), "utf-8")
    (tmp_path / "more").write_text("La maison est vieille.", "utf-8")
    nlp = blank()
    translator = nlp.add_pipe("classic_translator")
    examples = list(ParallelCorpus(tmp_path / "pairs")(nlp))
    translator.initialize(lambda: examples, nlp=nlp, text=str(tmp_path / "more"))
    assert not {b"La", b"vieille."} & set(translator.get_model().lm.vocabulary)
    doc = nlp("The boat is old. The house is red.")
    assert doc._.translation == "Le bateau est vieux. La maison est rouge."
    assert doc.spans["translation"][0].label_.startswith("Le")
    assert translator.nbest(doc[:5], 2)[0][0].text == "Le bateau est vieux."
    assert translator.word_by_word("Boat. Boat.") == "Bateau. Bateau."
    assert nlp.evaluate(examples)["bleu"] > 0.9
    translator.add_glossary({"boat": "iBoat . fr"})
    assert nlp("Boat.")._.translation == "iBoat . fr."
