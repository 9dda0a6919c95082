import pytest

from helpers import asset, invoke, read_docs
from spacy_classic import ClassicError, register_extensions

CLEAN = [
    "(S (NP (PRP$ Our) (NN f-LRB-x-RRB-)) (VP (VBD grew)) (-RRB- -RRB-))",
    "(ROOT (INTJ (UH Oh)) (. !))",
]
REAL = """*x* Copyright (C) Somebody *x*

( (S (NP-SBJ-1 (PRP$ Our) (NN
   f-LRB-x-RRB-) )
     (VP=2 (VBD grew)
       (S-PRP (NP-SBJ (-NONE- *-1)) (VP (-NONE- *?*))))
(-RRB- -RRB-) ))
# sent_id = 2
((-NONE- *))(TOP(INTJ(UH Oh))(. !))"""


def trees(path):
    register_extensions()
    return [str(doc[:]._.tree) for doc in read_docs(path)]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(CLEAN),
        REAL,
        "".join(f"Sentence #1 (2 tokens):\n<s id=1> {tree} </s>\n" for tree in CLEAN),
        "\ufeff" + REAL.replace("\n", "\r\n\r\n"),
        "My treebank (version 2)\n" + " ".join(CLEAN).replace(" ", "\t"),
    ],
)
@pytest.mark.parametrize("name", ["a.mrg", "A.PTB", "trees.txt"])
def test_trees_as_they_are_saved(text, name, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    assert trees(tmp_path / name) == CLEAN


def test_a_folder_converts_to_spacy_and_back(tmp_path):
    for i, text in enumerate(CLEAN):
        (tmp_path / "in" / str(i)).mkdir(parents=True)
        (tmp_path / "in" / str(i) / "x.tree").write_text(text)
    invoke("convert", tmp_path / "in", "-o", tmp_path / "all.spacy")
    output = invoke("convert", tmp_path / "all.spacy", "-f", "brackets")
    assert output.splitlines() == CLEAN


def test_annotate_parses_a_treebanks_words_afresh(tmp_path):
    (tmp_path / "a.ptb").write_text("(A (B It) (B rained) (B .) (B Hard))")
    (line,) = invoke("annotate", tmp_path / "a.ptb", "-f", "brackets").splitlines()
    assert "(NP (PRP It))" in line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (A a))\n(S (A a)\n(S (A a))", "line 2: .* still open when the text ends"),
        ("( (S (A a) )\n( (S (A a))))", "line 1: .* a bracket on line 2 has no label"),
        ("(ROOT (S (A a))\n(ROOT (S (A a))))", "line 1: .* another ROOT opens on line 2"),
        ("(S (A a))\n(S (A a)))", r"line 2: a \) closes nothing"),
        ("(S (A a))\nS (A a))", "line 2: 'S' is outside the brackets"),
        ("(S (-LRB- () (A a) (-RRB- )))", "line 1: .* a node is empty"),
        ("\n(S (A New York))", "line 2: .* 'New' has no tag"),
    ],
)
def test_a_broken_tree_names_the_file_the_line_and_the_cause(text, message, tmp_path):
    (tmp_path / "a.ptb").write_text(text)
    with pytest.raises(ClassicError, match=f"a.ptb, {message}"):
        trees(tmp_path / "a.ptb")


def test_craft_has_its_published_size():
    folder = asset("craft-treebank")
    names = (folder / "articles/ids/craft-ids-dev.txt").read_text().split()
    paths = (folder / f"structural-annotation/treebank/penn/{name}.tree" for name in names)
    lengths = [len(doc) for path in paths for doc in read_docs(path)]
    assert (len(lengths), sum(lengths)) == (2780, 67652)
