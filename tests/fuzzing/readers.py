"""Each reader with a file that it takes, and a use of what it has read."""

from functools import cache, partial

import numpy as np
import spacy
from spacy.tokens import DocBin

import helpers
from fuzzing import samples
from spacy_classic.cli.search import read_queries
from spacy_classic.formats.corefud import to_corefud
from spacy_classic.formats.corpus import Corpus
from spacy_classic.formats.documents import DocumentCorpus, read_documents
from spacy_classic.formats.fact_questions import FactQuestionCorpus
from spacy_classic.formats.line_corpus import LineCorpus
from spacy_classic.formats.pair_corpus import PairCorpus
from spacy_classic.formats.parallel_corpus import ParallelCorpus
from spacy_classic.formats.squad import QuestionCorpus
from spacy_classic.formats.table_corpus import TableCorpus
from spacy_classic.io import storage
from spacy_classic.lexical import WordNet
from spacy_classic.lm import NgramModel
from spacy_classic.search import Index, evaluate_run, read_judgements, read_run, run_lines
from spacy_classic.sentiment.lexicon_files import read_lexicon
from spacy_classic.sentiment.rules import SentimentModel, SentimentSettings, sentiment_state
from spacy_classic.spans.gazetteer import Gazetteers
from spacy_classic.spans.gazetteer_file import read_gazetteer
from spacy_classic.tagging.dictionary import read_dictionary
from spacy_classic.translation.glossary import Glossary, read_glossary
from spacy_classic.vectors import Vectors
from spacy_classic.wsd.counting import untrained_lesk
from spacy_classic.wsd.lesk import Lesk
from spacy_classic.wsd.sources import from_glossary, from_wordnet

blank = cache(spacy.blank)


def corpus(path, reader=Corpus, **settings):
    golds = [example.reference for example in reader(path, **settings)(blank("xx"))]
    return DocBin(docs=golds, store_user_data=True).to_bytes()


def coreference(path):
    docs = [example.reference for example in Corpus(path, coref=True)(blank("xx"))]
    return DocBin(docs=docs).to_bytes(), [to_corefud(d, "a", 1) for d in docs if "coref" in d.spans]


def unified(path):
    return corpus(path.with_name("a.data.xml"))


def grammar(path):
    nlp = blank("xx")
    parser = nlp.create_pipe("classic_cfg_parser", config={"grammar": str(path)})
    model, words = parser.get_model(), ["Anna", "saw", "the", "boat"]
    return next(model.parses(words), None), model.count(words), model.sampler


def language_model(path):
    model = NgramModel.load(path)
    model.save(path.with_name("copy.arpa"))
    return model.score(["port port x", ""]), model.next_words("port"), model.sample(max_words=5)


def lexicon(path):
    state = sentiment_state(read_lexicon(path), SentimentSettings(), "xx")
    return SentimentModel(state).weigh(helpers.arrays("not good :)", SPACY="a a a"))


def gazetteer(path):
    lists = Gazetteers({"ports": read_gazetteer(path, "utf-8", "en")}, "en")
    return lists.marks(helpers.arrays("to Cork"))


def senses(path):
    state = untrained_lesk(from_glossary(path, "en", "utf-8", ()), None)
    return Lesk(state).finder._terms, storage.dumps("senses", state)


def terms(path):
    return list(Glossary(read_glossary(path, "utf-8")).find(["the", "port"]))


def wordnet(path):
    net = WordNet(path.parent)
    for synset in net.all_synsets():
        lemma = synset.words[0].lower()
        synset.name, synset.definition, synset.related_words(lemma, "+")
        net.synset_of(synset.key(lemma))
    return net.base_forms("left", "v"), Lesk(untrained_lesk(from_wordnet(net, ()), None))


def indexed(path):
    texts = {source: text for text, source, _ in read_documents([path], None, None, "utf-8")}
    return [hit.row() for hit in Index.build(texts, passage_words=10).search("the port of Cork")]


def ranking(path):
    run = read_run(path)
    return list(run_lines(run)), evaluate_run(run, {"q1": {"a": 1}})


def judgements(path):
    return evaluate_run({"q1": {"a": 2.0, "b": 1.0}}, read_judgements(path))


def facts(path):
    pipe = blank("xx").create_pipe("classic_kb_qa", config={"facts": str(path)})
    return pipe.read("What is the population of Cork?"), pipe.run("all")


def _each(read, *names):
    return dict.fromkeys(names, read)


READERS = {
    **_each(corpus, "dev.conllu", "words.conllu", "a.v4_gold_conll", "gap-a.tsv", "br-a01"),
    **_each(corpus, "dev.iob2", "2003.conll", "table.iob", "spans.conllup", "aspects.xml"),
    **_each(corpus, "train.jsonl", "tools.jsonl", "list.json"),
    "senses.jsonl": partial(corpus, spans="senses", misaligned="split"),
    "dev.ptb": partial(corpus, spans="chunks"),
    **_each(coreference, "coref.conllu", "plus.conllup"),
    "story.txt": partial(corpus, reader=LineCorpus),
    **_each(unified, "a.data.xml", "a.gold.key.txt"),
    **_each(partial(corpus, reader=TableCorpus), "reviews.csv", "labels.jsonl", "labels.tsv"),
    **_each(partial(corpus, reader=ParallelCorpus), "corpus.en-fr", "gold.en-fr"),
    **_each(partial(corpus, reader=DocumentCorpus), "guests.csv", "ports.text"),
    **_each(lambda path: Vectors.load(path).neighbours(np.ones(2)), "words.vec", "words.bin"),
    "pairs.txt": Vectors(["port", "boat", "sea"], np.eye(3)).score_similarity,
    "questions.txt": Vectors(["port", "boat", "sea", "car"], np.eye(4)).score_analogies,
    "grammar.cfg": grammar,
    **_each(language_model, "model.arpa", "interpolated.arpa"),
    **_each(lexicon, "vader.txt", "nrc.csv", "emotions.txt", "mpqa.tff", "positive-words.txt"),
    "ports.txt": gazetteer,
    "tags.csv": partial(read_dictionary, encoding="utf-8"),
    **_each(senses, "glossary.csv", "counted.jsonl"),
    "terms.csv": terms,
    **_each(indexed, "notes.md", "notes.jsonl"),
    **_each(partial(read_queries, encoding="utf-8"), "queries.tsv", "queries.csv"),
    "run.trec": ranking,
    **_each(judgements, "qrels", "qrels.tsv"),
    **_each(partial(corpus, reader=QuestionCorpus), "squad.json", "asked.jsonl", "asked.csv"),
    **_each(partial(corpus, reader=PairCorpus), "pairs.csv", "rated.tsv"),
    **_each(facts, "facts.tsv", "facts.nt"),
    "fact-questions.jsonl": partial(corpus, reader=FactQuestionCorpus),
    **_each(wordnet, "data.noun", "data.adj", "index.noun", "cntlist.rev", "verb.exc"),
}


def sample(name):
    own = samples.FILES | samples.WORDNET
    return own[name] if name in own else (helpers.DEMO / name).read_text(encoding="utf-8")
