import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
import spacy

from planted import planted
from spacy_classic import ClassicError
from spacy_classic.vectors import Vectors

ROYAL = Vectors(
    ["king", "queen", "man", "woman", "apple"],
    [[1, 1, 0.1], [1, -1, 0.1], [0.1, 1, 0], [0.1, -1, 0], [0, 0.1, 1]],
)
ODD = Vectors(
    ["The", "naïve", "猫", "a\u00a0b", "10", "<b>&", "#"],
    np.random.default_rng(0).normal(size=(7, 5)) * [1, 1e-20, 1e12, 1, 1],
)


def test_queries():
    assert ROYAL.similarity("King", "queen") == pytest.approx(0.01 / 2.01)
    assert [word for word, _ in ROYAL.neighbours("king", 2)] == ["man", "apple"]
    assert len(ROYAL.neighbours("king", 100)) == 4
    assert ROYAL.neighbours(ROYAL["king"], 1) == [("king", pytest.approx(1))]
    assert ROYAL.analogy("man", "king", "woman")[0][0] == "queen"
    assert "the" not in ODD
    assert pickle.loads(pickle.dumps(ROYAL)).words == ROYAL.words
    with pytest.raises(ClassicError, match=r"^There is no vector for 'pear'"):
        ROYAL.neighbours("pear")


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.txt", None), ("a.VEC.gz", None), ("a.bin", None), ("a.txt", "glove"), ("folder", None)],
)
def test_a_round_trip_is_exact(name, format, tmp_path):
    ODD.save(tmp_path / name, format=format)
    loaded = Vectors.load(tmp_path / name)
    assert loaded.words == ODD.words
    assert (loaded.table == ODD.table).all()
    assert Vectors.load(tmp_path / name, limit=2).words == ODD.words[:2]


@pytest.mark.parametrize("format", ["text", "binary", "glove"])
def test_gensim_reads_ours_and_we_read_its(format, tmp_path):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    ODD.save(path := tmp_path / "ours", format=format)
    is_binary, is_bare = format == "binary", format == "glove"
    theirs = keyed.load_word2vec_format(str(path), binary=is_binary, no_header=is_bare)
    assert theirs.index_to_key == ODD.words
    assert (theirs.vectors == ODD.table).all()
    theirs.save_word2vec_format(str(path), binary=is_binary, write_header=not is_bare)
    assert (Vectors.load(path, format=format).table == ODD.table).all()


def test_scores_are_gensims(tmp_path):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    vectors, random = Vectors.train(planted(100)[0], dimensions=4), np.random.default_rng(0)
    (theirs := keyed(4)).add_vectors(vectors.words, vectors.table)
    rows = [random.choice([*vectors, "unknown"], 3, replace=False).tolist() for _ in range(200)]
    pairs, questions = tmp_path / "pairs.txt", tmp_path / "questions.txt"
    pairs.write_text("".join(f"{a.title()}\t{b}\t{random.integers(9)}\n" for a, b, _ in rows))
    expected = theirs.evaluate_word_pairs(str(pairs))[1].statistic
    assert vectors.score_similarity(pairs).spearman == pytest.approx(expected, abs=1e-4)
    known = [row for row in rows if "unknown" not in row]
    lines = (" ".join([*row, vectors.analogy(*row, k=2)[i % 2][0]]) for i, row in enumerate(known))
    questions.write_text(": first\nunknown a b c\n" + "\n".join(lines))
    score = vectors.score_analogies(questions)
    assert score.accuracy == pytest.approx(theirs.evaluate_word_analogies(str(questions))[0])
    assert score[1:] == (len(known), 1, {"first": score.accuracy})


@pytest.mark.parametrize(
    "text",
    [
        "king\tman\t7.5\nking\tqueen\t1\nking\tapple\t3\nking\tpear\t2\n",
        "My 2 ratings;;\r\nWord 1;Word 2;Mean\r\nKing;man;7,5\r\n;;\r\nking;queen;1\r\n"
        "king;apple;3\r\nking;pear;2",
        '\ufeff# a, b, 3\n"king", "man", 7.5\nking,queen,1\n\nking,apple,3\nking,pear,2\n',
        "w1 w2 POS score\nking man N 7.5 0\nking queen N 1 9\nking apple N 3 5\nking pear N 2 0\n",
    ],
)
def test_similarity_files_as_people_save_them(text, tmp_path):
    (path := tmp_path / "pairs.txt").write_bytes(text.encode())
    assert ROYAL.score_similarity(path) == (pytest.approx(1), 3, 1)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff2 2\r\n\r\na 1 2 \r\nb c 3 4e0 \r\n\r\n",
        "a\t1\t2\nb c\t3\t4",
        "a  1.0  2.0\rb c 3 4\ra 5 6\r",
    ],
)
def test_vector_files_as_people_save_them(text, tmp_path):
    (path := tmp_path / "in.txt").write_bytes(text.encode())
    vectors = Vectors.load(path)
    assert (vectors.words, vectors.table.tolist()) == (["a", "b c"], [[1, 2], [3, 4]])
    vectors.save(path)
    assert Vectors.load(path).words == ["a", "b_c"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"", "holds no vectors"),
        ("a.txt", b"3 2\na 1 2\nb 3 4\n", "line 1: this promises 3 words, and 2 follow"),
        ("a.txt", b"1 2\na 1 2\nb 3 4\n", "line 3: the first line promises only 1"),
        ("a.txt", b"999999999999 999999999999\na 1\n", "line 2: 'a' has 1 numbers"),
        ("a.txt", b"a 1 2\n\nb 3\n", "line 3: 'b' has 1 numbers, not 2"),
        ("a.txt", b"a 1 2\nb 3 4 5\n", "line 2: 'b' has 3 numbers, not 2"),
        ("a.txt", b"a 1 2\nb nan 4\n", "line 2: 'nan' is not a finite"),
        ("a.txt", b"a 1 2\nb 1e39 4\n", "line 2: '1e39' is not a finite"),
        ("a.txt", b"a 1,5 2\n", "line 1: '1,5' is not"),
        ("a.txt", b"a,1,2\n", "line 1: .* spaces between"),
        ("a.bin", b"\xba\x16O/\x0c\0\0\0", "not in word2vec's binary format"),
        ("a.bin", b"2 1\na \0\0\0\0\nb \0\0", "word 2 of the 2 .* ends here"),
        ("a.bin", b"1 1\na \0\0\0\0\nb \0\0\0\0", "more than the 1 words"),
        ("a.bin", b"1 1\na \0\0\xc0\x7f\n", "word 1 .* not finite"),
        ("a.bin.gz", b"1 1\n", "not a whole gzip"),
    ],
)
def test_a_bad_file_names_its_fault(name, data, message, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ClassicError, match=f"{name}.*{message}"):
        Vectors.load(tmp_path / name)


def test_to_and_from_a_vocabulary():
    nlp = spacy.blank("en")
    doc = nlp("Queen of pears")
    ROYAL.to_vocab(nlp.vocab)
    assert [token.has_vector for token in doc] == [True, False, False]
    assert doc[0].similarity(nlp("woman")) == pytest.approx(ROYAL.similarity("queen", "woman"))
    assert (Vectors.from_vocab(nlp.vocab).table == ROYAL.table).all()
    assert Vectors.from_vocab(nlp.vocab, ["man", "pear"]).words == ["man"]
    with pytest.raises(ClassicError, match="no word vectors"):
        Vectors.from_vocab(spacy.blank("en").vocab)


@pytest.mark.parametrize("words", [ODD.words, ["<b>&"]])
def test_a_plot_shows_each_word_as_text(words):
    picture = ElementTree.fromstring(ODD.plot(words))
    labels = [element for element in picture if element.tag.endswith("text")]
    assert [label.text for label in labels] == words
    assert all(0 < float(label.get("x")) < float(picture.get("width")) for label in labels)
    assert all(0 < float(label.get("y")) < float(picture.get("height")) for label in labels)
