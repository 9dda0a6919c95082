"""Training on a large corpus: as a stream, on two threads, with silver, and within a size."""

from concurrent.futures import Future
from functools import partial

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.vocab import Vocab

from helpers import DEMO, ROOT, blank, examples, trained
from spacy_classic import ClassicError
from spacy_classic.features.sentences import Sentences
from spacy_classic.io import storage
from spacy_classic.linear import steps

LINEAR = {  # each one's score, and where its weights are
    "classic_crf_tagger": ("tag_acc", "emissions"),
    "classic_memm_tagger": ("tag_acc", "emissions"),
    "classic_ner": ("ents_f", "emissions"),
    "classic_dep_parser": ("dep_las", "weights"),
}


class OneThread:
    """An executor that does its job at once, which is before the caller does its own."""

    def __init__(self, n):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def submit(self, job):
        (future := Future()).set_result(job())
        return future


def from_config(name, **overrides):
    settings = {key.replace("__", "."): value for key, value in overrides.items()}
    return init_nlp(spacy.util.load_config(ROOT / "configs" / f"{name}.cfg", settings))


def write(path, rows):
    """Each row is a word and its label, which go into a Doc between two other words."""
    docs, vocab = DocBin(), Vocab()
    for word, label in rows:
        doc = Doc(vocab, ["a", word, "b"])
        for token, tag in zip(doc, ["A", label, "B"], strict=True):
            token.tag_ = tag
        doc.cats = {"X": float(label == "X"), "Y": float(label == "Y")}
        docs.add(doc)
    docs.to_disk(path)
    return str(path)


@pytest.mark.parametrize("factory", LINEAR)
def test_two_threads_learn_and_change_no_result(factory, monkeypatch):
    monkeypatch.setattr(steps, "LARGE", 1)
    make = partial(trained, factory, model={"epochs": 40, "l1": 0.0, "dropout": 0.1})
    nlp = make()
    assert nlp.evaluate(examples(nlp))[LINEAR[factory][0]] > 0.8
    monkeypatch.setattr(steps, "ThreadPoolExecutor", OneThread)
    assert make().get_pipe(factory).to_bytes() == nlp.get_pipe(factory).to_bytes()


def test_only_a_large_corpus_has_the_further_templates(monkeypatch):
    def templates():
        return trained("classic_crf_tagger").pipeline[0][1].get_model().state["templates"]

    assert "verb[<] tags[0]" not in templates()
    monkeypatch.setattr(steps, "LARGE", 1)
    assert "verb[<] tags[0]" in templates()


@pytest.mark.parametrize("factory", LINEAR)
def test_the_weights_fill_the_size_that_is_named(factory):
    score, part = LINEAR[factory]

    def size(nlp):
        return len(storage.dumps("", nlp.get_pipe(factory).get_model().state[part]))

    limit = size(trained(factory)) // 3
    nlp = trained(factory, model={"max_size": limit / 1e6})
    assert 0.85 * limit < size(nlp) <= limit
    assert nlp.evaluate(examples(nlp))[score] > 0.6


def test_an_epoch_has_all_the_gold_and_the_next_share_of_the_silver():
    sentences = Sentences(np.zeros(25, np.uint64), np.arange(26), {}, n_silver=20)
    epochs = steps.Epochs(sentences, 0.25, np.random.default_rng(0))
    counts = np.bincount(np.concatenate([epochs.shuffled(epoch) for epoch in range(8)]))
    assert counts.tolist() == [8] * 5 + [2] * 20


def test_a_fold_has_its_share_of_gold_and_of_silver():
    sentences = Sentences(np.zeros(12, np.uint64), np.arange(13), {}, n_silver=8)
    folds = [sentences.select(fold)[0] for _, fold in sentences.folds(2)]
    assert [(len(fold), fold.n_silver) for fold in folds] == [(6, 4), (6, 4)]


@pytest.mark.parametrize("name", ["crf_tagger", "memm_tagger", "textcat"])
@pytest.mark.parametrize(("weight", "winner"), [(0.3, "X"), (1.0, "Y")])
def test_silver_teaches_what_the_gold_lacks_and_weighs_less(name, weight, winner, tmp_path):
    gold = [("both", "X")] * 20 + [("gold", "X"), ("other", "Y")] * 10
    silver = [("both", "Y")] * 36 + [("new", "Y"), ("fresh", "X")] * 30
    config = spacy.util.load_config(ROOT / "configs" / f"{name}.cfg")
    for split, rows in {"train": gold, "dev": gold, "silver": silver}.items():
        path = write(tmp_path / f"{split}.spacy", rows)
        config["corpora"][split] = {"@readers": "spacy_classic.Corpus.v1", "path": path}
    config["components"][f"classic_{name}"]["model"]["silver_weight"] = weight
    nlp = init_nlp(config)

    def label(word):
        doc = nlp(f"a {word} b")
        return max(doc.cats, key=doc.cats.get) if doc.cats else doc[1].tag_

    assert [label(word) for word in ("new", "fresh", "both")] == ["Y", "X", winner]


def test_a_streamed_corpus_is_read_to_its_end(tmp_path):
    path = write(tmp_path / "train.spacy", [("early", "X")] * 150 + [("late", "Y")] * 20)
    nlp = from_config("crf_tagger", paths__train=path, paths__dev=path)
    assert nlp.config["training"]["max_epochs"] == -1
    assert nlp("a late b")[1].tag_ == "Y"


def test_the_tokenizer_and_an_optional_pipe_see_a_streamed_corpus_whole(tmp_path):
    plain = "# newpar\n1\ta\t_\tX\tA\t_\t0\troot\t_\t_\n2\tb\t_\tX\tB\t_\t1\tdep\t_\t_\n\n"
    fused = "# newpar\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n" + plain.partition("\n")[2]
    late = fused.replace("\ta\t_", "\tde\tde").replace("\tb\t_", "\tle\tle")
    (path := tmp_path / "train.conllu").write_text(plain * 120 + late * 20)
    nlp = from_config("pipeline", nlp__lang="xx", paths__train=str(path), paths__dev=str(path))
    assert [token.lemma_ for token in nlp("du")] == ["de", "le"]


def test_from_python_a_pipeline_forgets_the_corpora_of_its_config(tmp_path):
    path = write(tmp_path / "old.spacy", [("old", "X")] * 150)
    nlp = from_config("crf_tagger", paths__train=path, paths__dev=path, paths__silver=path)
    new = [Example.from_dict(nlp.make_doc("c d"), {"tags": ["C", "D"]}) for _ in range(100)]
    nlp.initialize(lambda: new)
    assert nlp.get_pipe("classic_crf_tagger").labels == ("C", "D")


def test_the_parser_learns_relations_from_silver_alone(tmp_path):
    text = (DEMO / "train.conllu").read_text("utf-8")
    (silver := tmp_path / "silver.conllu").write_text(text.replace("\tdet\t", "\tart\t"), "utf-8")
    gold = str(DEMO / "dev.conllu")
    nlp = from_config("dep_parser", paths__train=gold, paths__dev=gold, paths__silver=str(silver))
    assert {"art", "det"} <= set(nlp.get_pipe("classic_dep_parser").labels)


def test_silver_that_is_of_no_use_is_not_passed_over_in_silence(capsys):
    paths = dict.fromkeys(["paths__train", "paths__dev"], str(DEMO / "dev.iob2"))
    from_config("ner", **paths, paths__silver=str(DEMO / "train.conllu"))
    assert "the silver has nothing that classic_ner learns from" in capsys.readouterr().err
    paths = dict.fromkeys([*paths, "paths__silver"], str(DEMO / "train.conllu"))
    with pytest.raises(ClassicError, match=r"no use for --paths\.silver"):
        from_config("hmm_tagger", **paths)


def test_a_template_reads_the_nearest_word_that_has_an_attribute():
    model = {"templates": ["stop[>]", "stop[<]"], "dropout": 0.0}
    nlp = blank("classic_crf_tagger", lang="xx", model=model)

    def sentence(text, tags=None):
        starts = [i == 0 for i in range(len(text.split()))]
        return Doc(nlp.vocab, text.split(), tags=tags and list(tags), sent_starts=starts)

    rows = {"a b ? c": "QQEA", "a b ! c d": "XXEBB", "a ? b c": "QEAA", "a ! b": "XEB"}
    nlp.initialize(lambda: [Example(sentence(t), sentence(t, y)) for t, y in rows.items()] * 10)
    docs = list(nlp.pipe(map(sentence, ["e e e e e ! e e e", "e e e ? e e e e e e"])))
    assert ["".join(token.tag_ for token in doc) for doc in docs] == ["XXXXXEBBB", "QQQEAAAAAA"]
    reasons = str(nlp.pipeline[0][1].explain(docs[0][0]))
    assert "stop[>]=!" in reasons


def test_a_parser_learns_to_follow_an_earlier_one():
    """Every tree over these words is as likely, so only the earlier parse tells which it is."""
    random = np.random.default_rng(0)
    model = {"templates": ["HEAD[s0]", "HEAD[s1] HEAD[s0]"], "l1": 0.0, "dropout": 0.0}
    nlp = blank("classic_dep_parser", lang="xx", overwrite=True, model=model)

    def heads(first, end, head):
        if first == end:
            return []
        top = int(random.integers(first, end))
        return [*heads(first, top, top), top if head is None else head, *heads(top + 1, end, top)]

    def tree():
        chosen = heads(0, 8, None)
        deps = ["ROOT" if head == i else "x" for i, head in enumerate(chosen)]
        return Doc(nlp.vocab, ["w"] * 8, heads=chosen, deps=deps)

    train, test = ([Example(doc := tree(), doc.copy()) for _ in range(n)] for n in (100, 20))
    nlp.initialize(lambda: train)
    assert nlp.evaluate(test)["dep_uas"] == 1
