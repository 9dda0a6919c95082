"""spaCy's own components: its small English pipeline, and its `efficiency` config to train."""

from collections.abc import Callable, Iterable
from functools import partial

import spacy
from spacy.tokens import Doc, DocBin

from corpora import scratch
from harness.measure import run_python
from harness.results import Row
from pipelines import Load, train

SMALL, LARGE = "en_core_web_sm", "en_core_web_lg"
BATCH_SIZES = (32, 256)  # the second is its default, and which is faster depends on the text


def small(*pipes: str) -> dict[str, Load]:
    """Return a named loader of `en_core_web_sm`, or of some of its pipes, for each batch size."""
    chosen = {"enable": pipes} if pipes else {}
    return {
        f"`{SMALL}`, batches of {size}": partial(
            spacy.load, SMALL, config={"nlp": {"batch_size": size}}, **chosen
        )
        for size in BATCH_SIZES
    }


def trained(
    pipes: str, docs: Callable[[str], Iterable[Doc]], *, steps: int, lang: str = "en"
) -> tuple[Load, Row]:
    """Train on `docs("train")`. Return what loads the best step on `docs("dev")`, and the cost."""
    folder = scratch("spacy")
    config, paths = folder / "config.cfg", {}
    options = "-F", "-l", lang, "-p", pipes, "-o", "efficiency"
    run_python("-m", "spacy", "init", "config", config, *options)
    for split in ("train", "dev"):
        paths[f"paths.{split}"] = folder / f"{split}.spacy"
        DocBin(docs=docs(split)).to_disk(paths[f"paths.{split}"])
    return train(config, "spacy", {**paths, "training.max_steps": steps})
