"""Write english/contracted.conllu, from which the bundled tagger, lemmatizer and parser learn.

It is english/train.conllu with some auxiliaries contracted. The treebank has too few of "'s" for
"has", "'d" for "had", and "'s" for "is" after a name.
"""

from itertools import pairwise
from pathlib import Path
from random import Random

from spacy_classic.formats.conllu import ConlluRow, Sentence, read_conllu
from spacy_classic.io.files import replacing

FOLDER = Path(__file__).parents[1] / "training" / "treebanks" / "english"

_HAD = {"form": "'d", "xpos": "VBD"}
# What changes in an auxiliary, and the share of it that changes after each part of speech
CONTRACTIONS = {
    "is": ({"form": "'s"}, {"PROPN": 0.6, "NOUN": 0.12}),
    "has": ({"form": "'s"}, {"PRON": 0.8, "PROPN": 0.35, "NOUN": 0.2}),
    "had": (_HAD, {"PRON": 0.8, "PROPN": 0.3}),
    "have": (_HAD, {"PRON": 0.45}),
    "would": ({"form": "'d"}, {"PRON": 0.2, "PROPN": 0.3}),
}


def contracted(sentence: Sentence, random: Random) -> Sentence:
    rows, alone = list(sentence.rows), set(sentence.tokens)
    for subject, verb in pairwise(sentence.words[:-2]):
        changes, shares = CONTRACTIONS.get(verb.form, ({}, {}))
        fits = verb.upos == "AUX" and verb.xpos != "VB" and {subject, verb} <= alone
        is_subject = subject.deprel.startswith(("nsubj", "flat")) and subject.form[-1] != "s"
        if fits and is_subject and random.random() < shares.get(subject.upos, 0):
            feats = verb.feats.replace("Pres", "Past") if changes is _HAD else verb.feats
            rows[rows.index(verb)] = verb._replace(feats=feats, **changes)
            token = ConlluRow(f"{subject.id}-{verb.id}", subject.form + changes["form"])
            rows.insert(rows.index(subject), token._replace(misc=verb.misc))
    if len(rows) == len(sentence.rows):
        return sentence
    return Sentence([line for line in sentence.comments if not line.startswith("# text")], rows)


def main() -> None:
    random = Random(0)
    with replacing(FOLDER / "contracted.conllu") as file:
        for sentence in read_conllu(FOLDER / "train.conllu"):
            file.write(str(contracted(sentence, random)).encode())


if __name__ == "__main__":
    main()
