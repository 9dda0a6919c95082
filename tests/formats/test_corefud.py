from itertools import count
from random import Random

import pytest
import spacy
import udapi
from spacy.tokens import Doc, DocBin, Span
from udapi.block.corefud.movehead import MoveHead
from udtools import Validator

from helpers import DEMO, STORY, blank, mentions, read_docs
from spacy_classic import ClassicError
from spacy_classic.coref import set_mentions
from spacy_classic.formats.conllu_writer import drafts, numbered
from spacy_classic.formats.corefud import to_corefud

VOCAB = spacy.blank("en").vocab
GOLD = """\
# newdoc id = a
# global.Entity = eid-etype-head-other
# sent_id = 1
# text = Ann and Bo came who sing
1	Ann	Ann	PROPN	_	_	4	nsubj	4:nsubj	Entity=(e1[1/2]-person-3-a:b(e2-person-1)
2	and	and	CCONJ	_	_	3	cc	3:cc	_
3	Bo	Bo	PROPN	_	_	1	conj	1:conj	Entity=(e3-person-1)e1[1/2])|Bridge=e2<e3:part
4	came	come	VERB	_	_	0	root	0:root	_
4.1	they	they	PRON	_	_	_	_	4:obl	Entity=(e4-person-1)|SplitAnte=e2<e4,e3<e4
5	who	who	PRON	_	_	6	nsubj	6:nsubj	Entity=(e1[2/2]-person-3-a:b
6	sing	sing	VERB	_	_	1	acl	1:acl	Entity=e1[2/2])

"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "in.conllu").write_text(text, encoding="utf-8")
        return read_docs(tmp_path / "in.conllu", coref=True)

    return read


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Gives the text of some Docs, once it has passed `udvalidate --level 2 --coref`."""
    path = tmp_path_factory.mktemp("corefud") / "out.conllu"
    validator = Validator(lang="ud", level=2, check_coref=True)

    def written(*docs):
        path.write_text(text := to_text(*docs), encoding="utf-8", newline="\n")
        assert validator.validate_files([str(path)]).passed()
        return text

    return written


def to_text(*docs):
    sentences = (s for n, doc in enumerate(docs, 1) for s in to_corefud(doc, "t", n))
    return numbered(drafts(sentences), count(1))


def udapi_mentions(text):
    document = udapi.Document()
    document.from_conllu_string(text)
    return document.coref_mentions


def heads(text):
    return [(" ".join(w.form for w in m.words), m.head.form) for m in udapi_mentions(text)]


def parsed(text, heads, *spans):
    words = text.split()
    deps = [
        "ROOT" if h == i else "punct" if words[i] == "," else "dep" for i, h in enumerate(heads)
    ]
    doc = Doc(VOCAB, words, heads=heads, deps=deps, pos=["X"] * len(words))
    set_mentions(doc, spans)
    return doc


def test_gold_is_rewritten_whole_also_from_a_docbin(read, written):
    (doc,) = DocBin().from_bytes(DocBin(docs=read(GOLD)).to_bytes()).get_docs(VOCAB)
    assert written(doc) == GOLD


def test_each_documents_entities_and_links_get_new_ids(read, written):
    second = GOLD.replace("id = a", "id = b").replace("id = 1", "id = 2")
    assert "SplitAnte=e1000002<e1000004,e1000003<e1000004" in written(*read(GOLD + second))


def test_changed_mentions_replace_the_gold_and_count_empty_nodes(read, written):
    (doc,) = read(GOLD)
    set_mentions(doc, [(3, 6, "x")])
    assert heads(written(doc)) == [("came they who sing", "came")]
    set_mentions(doc, [(1, 3, "x"), (4, 6, "x")])
    assert heads(text := written(doc)) == [("and Bo", "Bo"), ("who sing", "sing")]
    assert "Bridge" not in text


def test_the_declared_order_of_fields_holds_for_later_documents(read, written):
    rows = (
        "# newdoc id = {0}\n# sent_id = {0}\n# text = the cook\n"
        "1\tthe\t_\tX\t_\t_\t2\tdet\t_\tEntity=(human-7-1,2(person-8-1)\n"
        "2\tcook\t_\tX\t_\t_\t0\troot\t_\tEntity=human-7)\n\n"
    )
    docs = read("# global.Entity = entity-GRP-minspan\n" + rows.format("a") + rows.format("b"))
    assert mentions(docs[1]) == [(0, 2, "7"), (0, 1, "8")]
    assert "=(e1--2-minspan:1%2C2,orig_etype:human(e2-person-1-minspan:1)" in written(docs[1])


def test_heads_are_those_that_udapi_finds(english, written):
    story = blank("classic_coref")(english(STORY))
    texts = written(story), written(*read_docs(DEMO / "coref.conllu", coref=True))
    found = (mention for text in texts for mention in udapi_mentions(text))
    subtrees = [m for m in found if MoveHead().find_head(m)[1] == "treelet"]
    assert sum(mention.head is not mention.words[0] for mention in subtrees) > 5
    assert [m.head for m in subtrees] == [MoveHead().find_head(m)[0] for m in subtrees]


@pytest.mark.parametrize(
    ("tree", "head"),
    [([3, 2, 3, 3], "c"), ([3, 3, 2, 2], "c"), ([3, 3, 3, 3], "b")],
    ids=["a subtree", "through a word outside", "sisters"],
)
def test_the_head_of_a_mention_beside_punctuation(tree, head, written):
    assert heads(written(parsed(", b c d", tree, (0, 3, "x")))) == [(", b c", head)]


def test_without_a_tree_heads_are_guessed_and_no_mention_is_cut():
    doc = spacy.blank("en")("The old king of Spain saw Oh No ! The Musical")
    set_mentions(doc, [(0, 5, "a"), (6, 11, "b")])
    (king, musical) = heads(to_text(doc))
    assert (king, musical[0]) == (("The old king of Spain", "king"), "Oh No ! The Musical")


def test_what_the_format_forbids_is_mended(written):
    spans = [(0, 2, "x"), (1, 3, "x"), (0, 3, "y"), (2, 5, "z")]
    doc = parsed("a b c d e", [1, 3, 1, 3, 4], *spans)
    assert heads(written(doc)) == [("a b c", "b"), ("c d", "d")]


def test_any_spans_give_a_valid_file(written):
    """udapi collects garbage at every read, so the Docs, of two sentences each, share a file."""
    random, docs = Random(0), []
    for n_spans in [*range(12)] * 10:
        starts = random.choices(range(7), k=n_spans)
        spans = [(i, min(i + random.randint(1, 4), 7), random.choice("xy")) for i in starts]
        docs.append(parsed("a b c d e f g", [1, 3, 1, 3, 3, 6, 6], *spans))
    sentences = {mention.head.root.bundle.number for mention in udapi_mentions(written(*docs))}
    assert {(number - 1) // 2 for number in sentences} == {i for i in range(120) if i % 12}


def test_speakers_are_written(read, written):
    doc = parsed("a b", [0, 1], (0, 1, "x"))
    doc.spans["speakers"] = [Span(doc, 1, 2, "Ann Lee")]
    (doc,) = read(written(doc))
    assert [(turn.text, turn.label_) for turn in doc.spans["speakers"]] == [("b", "Ann Lee")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("e1[2/2]", "e9[2/2]", "line 10: e9.* does not follow"),
        ("5\twho", "5-6\tx" + "\t_" * 7 + "\tEntity=(e9)\n5\twho", "line 10: .* multiword token"),
    ],
)
def test_faults(old, new, message, read):
    with pytest.raises(ClassicError, match=message):
        read(GOLD.replace(old, new))
