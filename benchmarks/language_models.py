"""Print the quality, speed and memory of n-gram models beside KenLM's, and those of translation.

Usage: python benchmarks/language_models.py [SUITE...]
The suites are wikitext, growth and translation. docs/benchmarks.md has the method.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import kenlm
import numpy as np
import spacy
from sacrebleu import corpus_bleu

import spacy_peer
from measure import ROOT, Result, cpu_seconds, in_new_process, speeds
from report import header, row, run_suites
from spacy_classic.lm import NgramModel, perplexity

MULTI30K = ROOT / "assets" / "multi30k" / "tok"


def wikitext_lines(split: str) -> list[str]:
    text = (ROOT / "assets" / "wikitext-2" / f"wiki.{split}.tokens").read_text("utf-8")
    return text.replace("<unk>", "UNKNOWN").split("\n")[:-1]


def command(*arguments: object) -> Result:
    return Result(spacy_peer.run_module("spacy_classic", "lm", *arguments))


def trained(folder: str, *options: object) -> tuple[NgramModel, list[str]]:
    arguments = ("train", Path(folder, "text"), "-o", Path(folder, "model"), *options)
    cost = in_new_process(command, *arguments).scores
    model = NgramModel.load(Path(folder, "model"))
    return model, [f"{sum(model.counts):,}", f"{cost['seconds']:.1f}", f"{cost['megabytes']:,.0f}"]


def wikitext() -> None:
    test = wikitext_lines("test")
    header("On WikiText-2", "Perplexity", "N-grams", "Training, s", "Peak MB")
    with TemporaryDirectory() as folder:
        Path(folder, "text").write_text("\n".join(wikitext_lines("train")) + "\n", "utf-8")
        for options in (
            "--order 3 --smoothing add-k --k 0.001",
            "--order 3 --smoothing katz",
            "--order 3 --smoothing interpolation",
            "--order 3",
            "--order 5 --prune 1",
            "--order 5",
        ):
            model, cost = trained(folder, *options.split())
            log10, tokens, _ = np.sum(model.score(test), axis=1)
            row(f"`{options}`", f"{perplexity(log10, tokens):,.2f}", *cost)
        print(f"\n- Its n-grams: {' / '.join(f'{n:,}' for n in model.counts)}")
        model.save(arpa := Path(folder, "model.arpa"))
        mapping, _ = cpu_seconds(NgramModel.load, Path(folder, "model"))
        (reading, ours), (kenlm_reading, theirs) = (
            cpu_seconds(load, str(arpa)) for load in (NgramModel.load, kenlm.Model)
        )
        print(
            f"- Loading: binary {mapping:.2f} s, ARPA {reading:.1f} s, KenLM {kenlm_reading:.1f} s"
        )
    for name, run in {
        "Ours": lambda lines: ours.score(lines).log10.sum(),
        "Ours, a line at a time": lambda lines: sum(map(ours.log10, lines)),
        "KenLM": lambda lines: sum(map(theirs.score, lines)),
    }.items():
        _, best = speeds(run, lambda: test, tokens)
        print(f"- {name}: {best:,.0f} tokens/s, perplexity {perplexity(run(test), tokens):.2f}")


def growth() -> None:
    def lines(n_words: int) -> Iterator[str]:
        for path in sorted((ROOT / "assets" / "enwiki-sample" / "AA").iterdir()):
            for line in path.read_text("utf-8").split("\n"):
                if (
                    line
                    and not line.startswith("<")
                    and (n_words := n_words - len(line.split())) >= 0
                ):
                    yield line

    header("Words of Wikipedia, order 5", "N-grams", "Training, s", "Peak MB")
    with TemporaryDirectory() as folder:
        for most, prune in ((2_500_000, 0), (5_000_000, 0), (10_000_000, 0), (10_000_000, 1)):
            Path(folder, "text").write_text(text := "\n".join(lines(most)), "utf-8")
            name = f"{len(text.split()):,}" + ", `--prune 1`" * prune
            row(name, *trained(folder, "--prune", prune)[1])


def translation() -> None:
    def file(split: str, lang: str) -> Path:
        return MULTI30K / f"{split}.lc.norm.tok.{lang}"

    folder = ROOT / "training" / "benchmarks" / "translator"
    cost = spacy_peer.run_training(
        *(ROOT / "configs" / "translator.cfg", folder),
        *(f"--paths.train={file('train', 'de')}", f"--paths.train_target={file('train', 'en')}"),
        *(f"--paths.dev={file('val', 'de')}", f"--paths.dev_target={file('val', 'en')}"),
    )
    nlp = spacy.load(folder / "model-best")
    source, target = (
        file("test_2016_flickr", s).read_text("utf-8").splitlines() for s in ("de", "en")
    )
    score = partial(corpus_bleu, references=[target], tokenize="none", force=True)
    header("Multi30k, German to English", "BLEU", "Sentences/s", "Training, s", "Peak MB")
    seconds, found = cpu_seconds(lambda: [doc._.translation for doc in nlp.pipe(source)])
    costs = (f"{n:,.0f}" for n in (len(source) / seconds, *cost.values()))
    row("Phrases", f"{score(found).score:.1f}", *costs)
    found = list(map(nlp.get_pipe("classic_translator").word_by_word, map(nlp.make_doc, source)))
    row("Word by word", f"{score(found).score:.1f}")


if __name__ == "__main__":
    run_suites([wikitext, growth, translation], __doc__)
