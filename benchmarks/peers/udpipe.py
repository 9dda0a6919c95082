"""UDPipe 1, trained with its default settings. That takes long, so a trained model is kept."""

import json
from pathlib import Path
from typing import Any

from corpora import treebank
from harness.measure import cpu_seconds
from harness.results import ROOT, Row


def trained(corpus: str) -> tuple[Path, Row]:
    """Return the model file for a treebank, and what its training cost."""
    from ufal import udpipe

    folder = ROOT / "training" / "peers" / "udpipe" / corpus
    model, cost = folder / "model.udpipe", folder / "seconds.json"
    if not cost.exists():
        data = (_sentences(treebank(corpus, split)) for split in ("train", "dev"))
        settings = [udpipe.Trainer.DEFAULT] * 3  # of the tokenizer, the tagger and the parser
        arguments = ("morphodita_parsito", *data, *settings, udpipe.ProcessingError())
        seconds, weights = cpu_seconds(udpipe.Trainer.train, *arguments)
        folder.mkdir(parents=True, exist_ok=True)
        model.write_bytes(weights)
        cost.write_text(json.dumps(seconds))
    return model, {"Training, s": json.loads(cost.read_text())}


def analyse(model: Path, text: str) -> str:
    """Return a raw text's analysis as CoNLL-U."""
    from ufal import udpipe

    loaded, default = udpipe.Model.load(str(model)), udpipe.Pipeline.DEFAULT
    return udpipe.Pipeline(loaded, "tokenize", default, default, "conllu").process(text)


def _sentences(path: Path) -> Any:
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(path.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences
