"""The sentiment lexicon beside VADER, and the lexicons that can be induced."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import correlation

from spacy.language import Language
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from corpora import find, ratings, scratch, unseen
from harness.measure import in_new_process, one_pass, run_python
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from pipelines import assess, blank, on_texts
from spacy_classic.sentiment import SEEDS, load_lexicon

SOCIAL = {"nlp.tokenizer.@tokenizers": "spacy_classic.SocialTokenizer.v1"}
unseen_texts = partial(unseen.texts, 500_000)


@table(peers=["vaderSentiment"], beside=["Texts/s", "VADER"], decimals=1)
def lexicon() -> Iterator[Row]:
    """Agreement with people's ratings, and speed."""
    for name, config, source in [
        ("Ours", {}, "bundled"),
        ("Ours, social tokenizer", SOCIAL, "bundled"),
        ("Our rules, VADER's entries alone", {}, "vader"),
    ]:
        load = partial(blank, {"classic_sentiment": {"lexicon": source}}, config)
        row = {"Lexicon": name} | assess(load, _our_agreement, on_texts(unseen_texts))
        yield row | assess(load, speed=on_texts(unseen_texts, as_docs=True))
    yield {"Lexicon": "VADER"} | in_new_process(_vader)


@table(decimals=1)
def induction() -> Iterator[Row]:
    """Each method of induction, checked against Hu and Liu's lexicon."""
    gold = load_lexicon(str(find("assets/hu-liu-opinion-lexicon")), "en", "latin-1").values
    wikipedia, output = find("assets/enwiki-sample/AA"), scratch("induction") / "lexicon.tsv"
    for name, arguments in {
        "WordNet": ["wordnet", "--wordnet", find("assets/wordnet-3.0")],
        "Vectors": ["vectors"],
        "Conjunctions, Wikipedia": ["conjunctions", wikipedia],
        "PMI, Wikipedia": ["pmi", wikipedia],
        "Labels, SST-2 sentences": ["labels", ratings.sst2_table("train")],
    }.items():
        command = "spacy_classic", "lexicon", "induce", "-o", output, "--method", *arguments
        cost = run_python("-m", *command)
        values = load_lexicon(str(output), "en").values
        shared = [word for word in values if gold.get(word) and word not in SEEDS]
        yield {
            "Method": name,
            "Terms": len(values),
            "In Hu-Liu": len(shared),
            "Same sign": accuracy(values[word] * gold[word] > 0 for word in shared),
            "CPU, s": cost.cpu,
        }


def _our_agreement(nlp: Language) -> Row:
    return _agreement(lambda text: nlp(text)._.sentiment.score)


def _vader() -> Row:
    polarity = SentimentIntensityAnalyzer().polarity_scores
    warm_up, timed = unseen_texts()
    speed = len(timed) / one_pass(partial(map, polarity), warm_up, timed)
    return _agreement(lambda text: polarity(text)["compound"]) | {"Texts/s": speed}


def _agreement(score: Callable[[str], float]) -> Row:
    """Return 100 times Pearson's correlation on each rated set, and the accuracy on SST-2."""
    row: Row = {}
    for name, rated in {
        "Tweets": ratings.vader("tweets"),
        "NYT": ratings.vader("nyt"),
        "Products": ratings.product_reviews(),
        "SST": ratings.sst("test"),
    }.items():
        row[name] = 100 * correlation([score(text) for text, _ in rated], [r for _, r in rated])
    return row | {"SST-2": accuracy((score(t) > 0) == (r > 0) for t, r in ratings.sst2("test"))}
