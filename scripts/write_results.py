"""Write the table of docs/results.md from the scores that `spacy project run all` left."""

from pathlib import Path

import srsly
from spacy.util import load_config
from weasel.util import load_project_config

from spacy_classic.io.files import replacing

PAGE = Path("docs/results.md")
HEADER = "| Config | Corpus | Input | Scores |\n|---|---|---|---|\n"

_TAGS = {"XPOS": "tag_acc", "UPOS": "pos_acc", "features": "morph_acc"}
_ARCS = {"UAS": "dep_uas", "LAS": "dep_las"}
_ENTITIES = {"F1": "ents_f"}
_TREES, _SENSES = {"F1": "spans_constituents_f"}, {"F1": "spans_senses_f"}
SHOWN = {
    "senter": {"F1": "sents_f"},
    **dict.fromkeys(["hmm_tagger", "memm_tagger", "crf_tagger", "neural_tagger"], _TAGS),
    "lemmatizer": {"accuracy": "lemma_acc"},
    **dict.fromkeys(["dep_parser", "neural_dep_parser"], _ARCS),
    **dict.fromkeys(["ner", "neural_ner"], _ENTITIES),
    "chunker": {"F1": "spans_chunks_f"},
    **dict.fromkeys(["pcfg_parser", "cfg_parser"], _TREES),
    "sentiment": {"accuracy": "sentiment_acc"},
    "textcat": {"macro F1": "cats_macro_f"},
    "neural_textcat": {"macro F1": "cats_macro_f"},
    "aspects": {"F1": "spans_aspects_f", "polarity": "aspect_polarity_acc"},
    **dict.fromkeys(["lesk", "wsd"], _SENSES),
    "coref": {"CoNLL F1": "coref_conll_f"},
    "aligner": {"AER": "align_aer"},
    "ngram_lm": {"perplexity": "lm_perplexity"},
    "translator": {"BLEU": "bleu"},
}


def row(name: str, corpus: str) -> str:
    scores = srsly.read_json(Path("training", name, "scores.json"))
    reader = load_config(Path("configs", f"{name}.cfg"), interpolate=True)["corpora"]["dev"]
    has_words = reader.get("gold_preproc") or "Parallel" in reader["@readers"]
    figures = (
        f"{title} {scores[key] * (1 if key == 'lm_perplexity' else 100):.1f}"
        for title, key in SHOWN[name].items()
    )
    return f"| `{name}` | {corpus} | {'words' if has_words else 'text'} | {', '.join(figures)} |\n"


def main() -> None:
    corpora = {own["name"]: own["help"] for own in load_project_config(Path())["commands"]}
    before, _, rest = PAGE.read_text("utf-8").partition(HEADER)
    rows = "".join(row(name, corpora[name]) for name in SHOWN)
    after = rest[rest.index("\n\n") + 1 :]
    with replacing(PAGE) as file:
        file.write((before + HEADER + rows + after).encode())


if __name__ == "__main__":
    main()
