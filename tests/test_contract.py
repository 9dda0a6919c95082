"""The promises of docs/architecture.md, held against every factory in the entry points."""

import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
import spacy
import srsly
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from contract import (
    ENTRY_POINTS,
    FACTORIES,
    PROFILES,
    TEXTS,
    assert_annotated,
    blank,
    chain,
    every_pipe,
    exemption,
    fitted,
    initialized,
    million_characters,
    predictions,
    trained,
)
from helpers import (
    ROOT,
    STORY,
    annotations,
    examples,
    training_file,
)
from profiles import TEXT, WHOLE_DOCS
from spacy_classic import ClassicError

SENTENCES = ["Anna loved the fish in Cork.", "The soup was awful!", "Did Tom see her red boat?"]
WORDS = sorted({token.text for token in spacy.blank("en")(" ".join(SENTENCES))})
BUNDLED_SOURCES = (
    "core.pipe.bundled_model",
    "lexical.knowledge._bundled",
    "wsd.model.bundled_model",
    "sentiment.component._english_model",
)


@pytest.fixture(params=FACTORIES)
def factory(request):
    if reason := exemption(request.param, request.function.__name__):
        pytest.skip(reason)
    return request.param


def for_the_sentences(factory):
    nlp = blank(*chain(factory))
    if factory == "classic_cfg_parser":
        nlp.get_pipe(factory).set_grammar("S -> W S | W W\nW -> " + " | ".join(map(repr, WORDS)))
    return nlp


def test_every_entry_point_loads():
    assert all(callable(entry_point.load()) for entry_point in ENTRY_POINTS)


def test_the_align_and_lm_commands_do_not_import_spacy():
    code = (
        "import sys, spacy_classic.cli.align, spacy_classic.cli.lm; print('spacy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "False\n"


def test_the_factories_import_no_component():
    code = (
        "import spacy, sys; spacy.blank('en'); print(*(m for m in sys.modules if 'classic' in m))"
    )
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    light = {"", "errors", "extensions", "factories", "loading"}
    assert {name.partition(".")[2] for name in loaded} == light


# 1. Works at once


def test_works_alone(factory):
    assert_annotated(blank(factory)(STORY), factory)


def test_other_settings_or_languages_need_training(factory):
    for nlp, reason in [
        (blank(*chain(factory), model=PROFILES[factory].other_model), "other `model` settings"),
        (blank(factory, lang="de"), "language 'de'"),
    ]:
        with pytest.raises(ClassicError, match=f"{reason}.*spacy train configs/{factory[8:]}.cfg"):
            nlp("Some text.")


def test_training_starts_from_nothing(factory):
    used, fresh = blank(*chain(factory)), blank(*chain(factory))
    bundled = predictions(used)
    for nlp in (used, fresh):
        fitted(
            nlp, [factory] if PROFILES[factory].after_bundled else chain(factory), examples(nlp), 0
        )
    assert predictions(used) == predictions(fresh) != bundled
    assert predictions(blank(*chain(factory))) == bundled


# 2. Says what it needs


@pytest.mark.parametrize("needy", [f for f in FACTORIES if PROFILES[f].needs])
def test_names_the_missing_pipe(needy):
    with pytest.raises(ClassicError, match=f"add_pipe.*{PROFILES[needy].needs[0]}"):
        blank(needy)("Some text.")


def test_sentences_are_annotated_apart(factory):
    """What it writes for a sentence does not depend on the others."""
    nlp, read = for_the_sentences(factory), PROFILES[factory].read
    apart, first = [], 0
    for doc in map(nlp, SENTENCES):
        apart += [(start + first, end + first, value) for start, end, value in read(doc)]
        first += len(doc)
    together = read(nlp(" ".join(SENTENCES)))
    if PROFILES[factory].sample == "senses.jsonl":  # the context of a sense runs across sentences
        apart, together = ([row[:2] for row in rows] for rows in (apart, together))
    assert len(apart) > 1
    assert together == apart


def test_a_mention_lies_within_one_sentence():
    doc = blank(*chain("classic_coref"), singletons=True)(" ".join(SENTENCES))
    assert len(doc.spans["coref"]) > 3
    assert all(len(list(span.sents)) == 1 for span in doc.spans["coref"])


# 3. Respects what is there


@pytest.mark.parametrize("overwrite", [False, True])
def test_preset_annotation_stays_unless_overwritten(factory, overwrite):
    nlp, read = blank(*chain(factory), overwrite=overwrite), PROFILES[factory].read
    doc = nlp.make_doc(TEXT)
    PROFILES[factory].preset(doc)
    before = read(doc)
    after = read(nlp(doc))
    assert before
    assert all(row in after for row in before) != overwrite
    if overwrite:
        assert after == read(nlp(TEXT))


def test_preset_boundaries_and_entities_stay(factory):
    nlp = blank(*chain(factory))
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "PER", "pattern": "Ada"}])
    starts = [True, False, False, False, True, False]
    doc = nlp(Doc(nlp.vocab, ["Ada", "left", ".", "Then", "we", "ate"], sent_starts=starts))
    assert [token.is_sent_start for token in doc] == starts
    assert [(entity.text, entity.label_) for entity in doc.ents] == [("Ada", "PER")]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_second_run_changes_nothing(factory, overwrite):
    nlp = blank(*chain(factory), overwrite=overwrite)
    assert [annotations(nlp(nlp(text))) for text in TEXTS] == predictions(nlp)


# 4. Survives any text


def test_survives_odd_texts(factory):
    nlp = blank(*chain(factory))
    for text, doc in zip(TEXTS, nlp.pipe(TEXTS), strict=True):
        assert doc.text == text
        assert_annotated(doc, factory)


def test_survives_a_long_sentence(factory):
    nlp = blank(*chain(factory))
    words = ["the", "cat", "saw", "rats", "and"] * 1000
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[True] + [False] * 4999))
    assert len(list(doc.sents)) == 1
    assert_annotated(doc, factory)


def test_survives_a_million_characters(factory):
    nlp = blank(*chain(factory))
    assert_annotated(nlp(Doc(nlp.vocab, *million_characters())), factory)


# 5. Travels


def test_annotation_travels(factory):
    nlp = blank(*chain(factory))
    doc, vocab = nlp(STORY), spacy.blank("en").vocab
    (unpacked,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)
    for copy in (doc.copy(), Doc(vocab).from_bytes(doc.to_bytes()), unpacked):
        assert annotations(copy) == annotations(doc)
        assert copy._.conllu == doc._.conllu


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_all_run_in_other_processes(method, monkeypatch):
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context(method))
    nlp = every_pipe()
    expected = predictions(nlp)
    assert [annotations(doc) for doc in nlp.pipe(TEXTS, n_process=2, batch_size=3)] == expected


def test_works_across_memory_zones_and_vocabularies(factory):
    def spelled(nlp):
        return [
            (t.tag_, t.pos_, t.lemma_, t.dep_, t.ent_type_, t.is_sent_start) for t in nlp(STORY)
        ]

    nlp, borrower = blank(*chain(factory)), spacy.blank("en")
    with nlp.memory_zone():
        expected = spelled(nlp)
    for name in nlp.pipe_names:
        borrower.add_pipe(name, source=nlp)
    assert spelled(nlp) == spelled(borrower) == expected


def test_another_packages_attribute_is_not_replaced(factory):
    Doc.set_extension("conllu", default="theirs", force=True)
    try:
        assert blank(*chain(factory))("Hi")._.conllu == "theirs"
    finally:
        Doc.remove_extension("conllu")
        blank(factory)


@pytest.mark.parametrize("change", ["merge", "split"])
def test_annotation_follows_retokenizing(factory, change):
    nlp, read = for_the_sentences(factory), PROFILES[factory].read
    made = nlp(" ".join(SENTENCES))
    (doc,) = DocBin().from_bytes(DocBin(docs=[made]).to_bytes()).get_docs(spacy.blank("en").vocab)
    with doc.retokenize() as retokenizer:
        if change == "merge":
            retokenizer.merge(doc[2:4])
        else:
            retokenizer.split(doc[3], ["fi", "sh"], [(doc[3], 1), doc[3].head])
    shift = -1 if change == "merge" else 1
    expected = [(start + shift, end + shift, y) for start, end, y in read(made) if start > 6]
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert expected or WHOLE_DOCS.items() <= PROFILES[factory].exempt.items()
    assert [row for row in read(saved) if row[0] > 6 + shift] == expected
    assert annotations(saved) == annotations(doc) == annotations(doc.copy())


# 6. Reloads the same


@pytest.mark.parametrize("make", [blank, trained])
def test_reloads_the_same(factory, make, tmp_path, monkeypatch):
    nlp = make(*chain(factory))
    nlp.to_disk(tmp_path)
    data, expected = nlp.to_bytes(), predictions(nlp)
    pickled = pickle.dumps(nlp)
    for source in BUNDLED_SOURCES:  # first, or one would import another's stand-in for good
        import_module(f"spacy_classic.{source.rpartition('.')[0]}")
    for source in BUNDLED_SOURCES:
        monkeypatch.setattr(f"spacy_classic.{source}", lambda *_: None)
    assert predictions(spacy.load(tmp_path)) == expected
    assert (
        predictions(
            blank(*(n for n in nlp.pipe_names if n in FACTORIES), lang=nlp.lang).from_bytes(data)
        )
        == expected
    )
    monkeypatch.undo()
    assert predictions(pickle.loads(pickled)) == expected


def test_a_bad_model_file_is_a_clear_error(factory, tmp_path):
    others = chain(factory)[:-1]
    trained(*chain(factory)).to_disk(tmp_path, exclude=others)
    file = tmp_path / factory / "weights.model"
    good = file.read_bytes()
    middle = max(len(good) // 2, good.index(b"payload") + 12)
    for data, cause in [
        (b"", "damaged"),
        (good[:middle], "damaged"),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "damaged"),
        (srsly.msgpack_dumps(srsly.msgpack_loads(good) | {"format": 99}), "Upgrade"),
        (srsly.msgpack_dumps(srsly.msgpack_loads(good) | {"kind": "toaster"}), "holds a toaster"),
    ]:
        file.write_bytes(data)
        with pytest.raises(ClassicError, match=f"weights.model: .*{cause}"):
            spacy.load(tmp_path, exclude=[*others, "tokenizer", "vocab"])


# 7. Is repeatable


def test_the_same_data_gives_the_same_model(factory):
    first, second = trained(*chain(factory)), trained.__wrapped__(*chain(factory))
    assert first.get_pipe(factory).to_bytes() == second.get_pipe(factory).to_bytes()


def test_batches_and_threads_change_nothing(factory):
    nlp = blank(*chain(factory))
    expected = predictions(nlp)

    def piped(batch_size):
        docs = [Doc(nlp.vocab).from_bytes(data) for data in tokenized]
        return [annotations(doc) for doc in nlp.pipe(docs, batch_size=batch_size)]

    tokenized = [nlp.make_doc(text).to_bytes() for text in TEXTS]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(piped, [1, 2, 3, 1000] * 2)) == [expected] * 8


# 8. Trains anywhere


def test_its_config_trains_and_evaluates(factory, tmp_path):
    data = training_file([factory])
    overrides = {"nlp.lang": "tr", "paths.train": str(data), "paths.dev": str(data)}
    if factory == "classic_coref":
        overrides |= {"nlp.lang": "en", "training.max_steps": 121, "training.eval_frequency": 120}
    if PROFILES[factory].sample == "senses.jsonl":
        overrides |= {"nlp.pipeline": [factory], "training.frozen_components": []}
    if factory == "classic_qa":
        overrides["nlp.lang"] = "en"
    if factory == "classic_kb_qa":
        overrides["paths.facts"] = PROFILES[factory].required["facts"]
    if settings := PROFILES[factory].training:
        overrides |= {f"components.{factory}.model.{key}": value for key, value in settings.items()}
    elif "neural" in factory or factory == "classic_pairs":
        overrides |= {"training.max_steps": 61, "training.eval_frequency": 60}
    train(ROOT / "configs" / f"{factory[8:]}.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-best")
    DocBin(docs=[eg.reference for eg in examples(nlp)]).to_disk(tmp_path / "dev.spacy")
    scores = evaluate(str(tmp_path / "model-best"), tmp_path / "dev.spacy")
    weights = nlp.get_pipe_meta(factory).default_score_weights
    least = PROFILES[factory].least_score
    assert all(scores[key] > least for key, weight in weights.items() if weight)


def test_trains_on_one_paragraph(factory):
    nlp = initialized(factory, 1 + PROFILES[factory].sample.endswith(".csv"))
    assert_annotated(nlp(STORY), factory)


def test_initialize_without_data_changes_nothing(factory):
    for nlp in (blank(*chain(factory)), trained(*chain(factory))):
        expected = predictions(nlp)
        nlp.initialize()
        assert predictions(nlp) == expected


def test_an_update_changes_it_or_is_an_error(factory):
    nlp = blank(*chain(factory))
    pipe, data = nlp.get_pipe(factory), examples(nlp)
    before = pipe.to_bytes()
    if factory in ("classic_senter", "classic_lemmatizer"):  # these make no mistake on the sample
        gold = nlp.make_doc(TEXT)
        PROFILES[factory].preset(gold)
        data = [Example(nlp.make_doc(TEXT), gold)]
    with nlp.select_pipes(enable=[factory]):
        if pipe.is_trainable or PROFILES[factory].is_fine_tuned:
            assert nlp.update(data)[factory] > 0
            assert pipe.to_bytes() != before
        else:
            with pytest.raises(ClassicError, match=r"Cannot update.*nlp\.initialize.*frozen_comp"):
                nlp.update(data)


def test_an_update_without_its_gold_leaves_it_alone(factory):
    nlp = blank(*chain(factory))
    expected = predictions(nlp)
    nlp.update([Example.from_dict(nlp.make_doc(TEXT), {})])
    assert predictions(nlp) == expected


def test_examples_without_gold_are_an_error(factory):
    nlp = blank(factory)
    with pytest.raises(ClassicError, match=f"Cannot train {factory}: the examples have no"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("No gold here. None."), {})])


def test_a_tokenizer_that_misses_the_gold_tokens_is_an_error(factory):
    nlp = blank(factory, lang="xx")
    gold = Doc(nlp.vocab, ["แมว", "กิน", "ปลา"], [False] * 3)
    with pytest.raises(ClassicError, match=r"nlp\.tokenizer.*spacy_classic\.Pretokenized\.v1"):
        nlp.initialize(lambda: [Example(nlp.make_doc(gold.text), gold)])


def test_examples_that_can_be_read_only_once_are_an_error(factory):
    nlp = blank(factory)
    once = iter(examples(nlp))
    with pytest.raises(ClassicError, match="only once"):
        nlp.initialize(lambda: once)
