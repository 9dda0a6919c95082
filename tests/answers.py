"""All that a user can read from a Doc or a pipeline, as plain data.

It uses documented names alone, so that it runs under any release.
"""

import pytest

TEXTS = [
    "the man saw the boat",
    "Anna left the old port, and she saw the Zorblax in Cork.\n\nThe food was not very good! "
    "Pour me a glass of port.",
    "Tom sees a black dog. He loves it, but the fish was awful :(",
]
ATTRIBUTES = (
    *("text", "whitespace_", "norm_", "is_sent_start", "tag_", "pos_", "lemma_", "dep_"),
    *("ent_iob_", "ent_type_"),
)


def doc_answers(doc):
    answers = {name: [getattr(token, name) for token in doc] for name in ATTRIBUTES}
    answers["morph"] = [str(token.morph) for token in doc]
    answers["head"] = [token.head.i for token in doc]
    answers["cats"] = doc.cats
    answers["spans"] = {
        name: [[span.start, span.end, span.label_, span.kb_id_] for span in group]
        for name, group in doc.spans.items()
    }
    for name, view in VIEWS.items():
        if name in doc.spans:
            answers[name] = view(doc)
    return answers


def pipeline_answers(nlp, texts=TEXTS):
    """The Docs, and the last component's labels and probabilities for each first sentence."""
    docs = [nlp.make_doc(text) for text in texts]
    for doc in docs if "classic_aligner" in nlp.pipe_names else ():
        doc._.target = ["Tom", "voit", "un", "chien", "noir"]
    docs = list(nlp.pipe(docs))
    answers = {"docs": list(map(doc_answers, docs))}
    pipe = nlp.pipeline[-1][1]
    answers["labels"] = list(getattr(pipe, "labels", ()))
    if hasattr(pipe, "log_prob"):
        answers["log_prob"] = float(pipe.log_prob(docs[0]))
    if hasattr(pipe, "strongest_features"):
        answers["strongest"] = pipe.strongest_features(pipe.labels[0], 3)
    return answers


def language_model_answers(nlp, path):
    pipe = nlp.add_pipe("classic_ngram_lm").load(path)
    return pipeline_answers(nlp) | {"next": pipe.next_words("the", 3)}


def knowledge_answers(knowledge):
    words = ["the", "Anna", "boat", "Zorblax"]
    return {
        "words": knowledge.words,
        "clusters": list(map(knowledge.clusters, words)),
        "vectors": knowledge.vectors(words).tolist(),
    }


def assert_same(found, expected, where=""):
    """Numbers may differ by rounding, and a tuple is a list."""
    if isinstance(expected, dict):
        assert sorted(found) == sorted(expected), where
        for key, value in expected.items():
            assert_same(found[key], value, f"{where}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), f"{where}: {found} != {expected}"
        for i, (one, other) in enumerate(zip(found, expected, strict=True)):
            assert_same(one, other, f"{where}/{i}")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=2e-3), f"{where}: {found} != {expected}"
    else:
        assert found == expected, f"{where}: {found!r} != {expected!r}"


def _sentiment(doc):
    evidence = [[e.span.text, *e[1:]] for e in doc._.sentiment.evidence]
    return [doc._.sentiment.score, evidence]


def _senses(doc):
    senses = (span[0]._.sense for span in doc.spans["senses"])
    return [[s.key, s.score, s.span.text, None if "%" in s.key else _gloss(s)] for s in senses]


def _gloss(sense):
    try:
        return [sense.definition, sense.examples]
    except ValueError:  # the inventory is just labels
        return None


def _coref(doc):
    coref = doc._.coref
    return [
        [
            [span.text, [[a and a.text, p] for a, p in coref.antecedents(span)[:1]]]
            for span in cluster
        ]
        for cluster in coref.clusters
    ]


def _alignment(doc):
    alignment = doc._.alignment
    figures = [list(alignment.posteriors.values()), alignment.score]
    return [doc._.target, doc._.links, doc._.possible_links, *figures]


VIEWS = {
    "constituents": lambda doc: [str(sent._.tree) for sent in doc.sents],
    "sentiment": _sentiment,
    "senses": _senses,
    "coref": _coref,
    "alignment": _alignment,
    "surprisal": lambda doc: [doc._.perplexity, [token._.surprisal for token in doc]],
    "translation": lambda doc: doc._.translation,
    "columns": lambda doc: doc._.columns,
    "stemmer": lambda doc: [doc._.stemmer, [token._.stem for token in doc]],
    "conllu": lambda doc: doc._.conllu,
}
