"""Write the table of docs/results.md from the scores that `spacy project run all` left."""

from pathlib import Path

import srsly

from recipe_parts import Recipe
from recipes import RECIPES

PAGE = Path("docs/results.md")
HEADER = "| Config | Corpus | Input | Scores |\n|---|---|---|---|\n"


def row(name: str, recipe: Recipe, corpus: str) -> str:
    scores = srsly.read_json(Path("training", name, "scores.json"))
    has_words = recipe.reader.options.get("gold_preproc") or "Parallel" in recipe.reader.name
    figures = (
        f"{title} {scores[key] * (1 if key.endswith('perplexity') else 100):.1f}"
        for title, key in recipe.scores.items()
    )
    return f"| `{name}` | {corpus} | {'words' if has_words else 'text'} | {', '.join(figures)} |\n"


def main() -> None:
    before, _, rest = PAGE.read_text("utf-8").partition(HEADER)
    rows = "".join(
        row(name, r, r.benchmark.title) for name, r in RECIPES.items() if r.benchmark and r.scores
    )
    after = rest[rest.index("\n\n") + 1 :]
    PAGE.write_text(before + HEADER + rows + after, "utf-8")


if __name__ == "__main__":
    main()
