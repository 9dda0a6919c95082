"""The bundled pipeline as a whole: its start, its speed beside spaCy's, and `annotate`."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import spacy
from spacy.language import Language

import spacy_classic
from corpora import scratch, unseen
from harness.measure import cpu_seconds, run_python
from harness.results import Row
from harness.tables import table
from peers import spacy_models
from pipelines import GREEDY, Pipes, assess, blank

FIVE = [f"classic_{name}" for name in ("senter", "crf_tagger", "lemmatizer", "dep_parser", "ner")]
HISTORY: Pipes = {"classic_history_parser": {}}
TOKENIZER = {"nlp.tokenizer.@tokenizers": "spacy_classic.Tokenizer.v1"}
WORDS = 50_000
STARTS = 5
TEXT = "Mary went to the bank. She was not happy with her loan."
# It runs a statement after spaCy's import. The harness's own imports come after the clock stops.
START = """
import sys, time, spacy
start = time.process_time()
exec(sys.argv[1])
seconds = time.process_time() - start
sys.path.append(sys.argv[2])
from harness.measure import peak_megabytes
print(seconds, peak_megabytes())
"""


@table(peers=[spacy_models.SMALL], beside=["Tokens/s", "`en_core_web_sm`"])
def speed() -> Iterator[Row]:
    """Speed from raw text."""
    systems = {
        "Sentences, tags, lemmas, parse, entities": partial(spacy_classic.load, enable=FIVE),
        "The same with `beam=1`": partial(spacy_classic.load, enable=FIVE, config=GREEDY),
        "`en_web`": partial(spacy_classic.load, "en_web"),
        "All but the trees": partial(spacy_classic.load, exclude="classic_pcfg_parser"),
        "The whole pipeline": spacy_classic.load,
        "The grammar alone": partial(spacy_classic.load, enable="classic_pcfg_parser"),
        "The history-based parser, with its tagger": partial(blank, HISTORY, TOKENIZER),
    }
    for name, load in (systems | spacy_models.small()).items():
        yield {"From raw text": name} | assess(load, speed=_on_paragraphs)


@table(peers=[spacy_models.SMALL], beside=["Tokens/s", "`en_core_web_sm`"])
def calls() -> Iterator[Row]:
    """Speed from raw text, with one sentence in each call."""
    for name, load in [
        ("Sentences, tags, lemmas, parse, entities", partial(spacy_classic.load, enable=FIVE)),
        ("`en_web`", partial(spacy_classic.load, "en_web")),
        ("The whole pipeline", spacy_classic.load),
        (f"`{spacy_models.SMALL}`", partial(spacy.load, spacy_models.SMALL)),
    ]:
        yield {"One sentence a call": name} | assess(load, speed=_one_at_a_time)


@table(peers=[spacy_models.SMALL])
def start() -> Iterator[Row]:
    """Time and memory up to the first answer, and the size of the weights."""
    ours = Path(spacy_classic.__file__).parent.glob("models/**/*.model")
    theirs = spacy.util.get_package_path(spacy_models.SMALL).glob("*-*/**/*")
    for name, statement, weights in [
        ("The whole pipeline", f"import spacy_classic; spacy_classic.load()({TEXT!r})", ours),
        ("`en_web`", f"import spacy_classic; spacy_classic.load('en_web')({TEXT!r})", None),
        (f"`{spacy_models.SMALL}`", f"spacy.load({spacy_models.SMALL!r})({TEXT!r})", theirs),
        ("Importing our factories", "import spacy_classic.factories", None),
    ]:
        command = [sys.executable, "-P", "-c", START, statement, Path(__file__).parents[1]]
        runs = [map(float, subprocess.check_output(command).split()) for _ in range(STARTS)]
        seconds, megabytes = map(median, zip(*runs, strict=True))
        row: Row = {"To the first answer": name, "CPU, s": seconds, "Peak MB": megabytes}
        if weights:
            row["On disk, MB"] = sum(p.stat().st_size for p in weights if p.is_file()) / 1e6
        yield row


@table()
def growth() -> Iterator[Row]:
    """Time and memory of `annotate` to CoNLL-U as its input grows."""
    text, output = (scratch("growth") / name for name in ("text.txt", "output.conllu"))
    for n_words in (300_000, 3_000_000):
        text.write_text("\n\n".join(unseen.paragraphs(n_words)[1]), "utf-8")
        cost = run_python("-m", "spacy_classic", "annotate", text, "-o", output)
        cells = {"CPU, s": cost.cpu, "Peak MB": cost.megabytes}
        yield {
            "Words through `annotate`": n_words,
            **cells,
            "Output, MB": output.stat().st_size / 1e6,
        }


def _on_paragraphs(nlp: Language) -> Row:
    warm_up, timed = unseen.paragraphs(WORDS)
    sum(map(len, nlp.pipe(warm_up)))
    seconds, n_tokens = cpu_seconds(sum, map(len, nlp.pipe(timed)))
    n_words = sum(len(paragraph.split()) for paragraph in timed)
    return {"Tokens/s": n_tokens / seconds, "Words/s": n_words / seconds}


def _one_at_a_time(nlp: Language) -> Row:
    warm_up, timed = unseen.texts(WORDS)
    sum(map(len, map(nlp, warm_up)))
    seconds, n_tokens = cpu_seconds(sum, map(len, map(nlp, timed)))
    return {"Tokens/s": n_tokens / seconds, "A call, ms": 1000 * seconds / len(timed)}
