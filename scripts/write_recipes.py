"""Write configs/, and the steps of project.yml that train them, from recipes.py.

Users copy those files and need each to be whole, so their common part is stated here, once.
"""

import json
import re
from pathlib import Path

from jinja2 import Template

from recipe_parts import Benchmark, Recipe
from recipes import RECIPES

ROOT = Path(__file__).resolve().parents[1]
FIRST = "  # Each of these trains the config of its name, and scores it on the corpus it names.\n"
LAST = "  # Up to here, scripts/write_recipes.py writes them.\n"


def config(name: str, recipe: Recipe) -> str:
    """Return the text of a recipe's config."""
    text = (ROOT / "scripts/config.cfg.jinja").read_text("utf-8")
    frozen = [factory for factory, model in [*recipe.pipes.items()][:-1] if not model]
    return Template(text, trim_blocks=True).render(name=name, recipe=recipe, frozen=frozen)


def step(name: str, recipe: Recipe, corpus: Benchmark) -> str:
    """Return the command of project.yml that trains and scores a recipe's config."""
    is_neural = recipe.updates or recipe.fits_network
    options = [corpus.options, "--gpu-id ${vars.gpu_id}" if is_neural else ""]
    model, scores = f"training/{name}/model-best", f"training/{name}/scores.json"
    train = [f"${{vars.train}} configs/{name}.cfg -o training/{name}", *options]
    evaluate = ["${vars.evaluate}", model, corpus.test, "-o", scores, corpus.test_options]
    further = re.findall(r"\$\S+", f"{corpus.options} {corpus.test_options}")
    deps = dict.fromkeys([f"configs/{name}.cfg", corpus.train, corpus.dev, corpus.test, *further])
    return f"""\
  - name: {name}
    help: {corpus.title}
    script:
      - {" ".join(filter(None, train))}
        --paths.train {corpus.train} --paths.dev {corpus.dev}
      - {" ".join(filter(None, evaluate))}
    deps: {json.dumps(list(deps))}
    outputs: [{model}, {scores}]

"""


def files() -> dict[Path, str]:
    """Return what each file should hold."""
    project = ROOT / "project.yml"
    before, _, rest = project.read_text("utf-8").partition(FIRST)
    steps = (step(name, r, r.benchmark) for name, r in RECIPES.items() if r.benchmark)
    configs = {ROOT / f"configs/{name}.cfg": config(name, r) for name, r in RECIPES.items()}
    return configs | {project: "".join([before, FIRST, *steps, rest[rest.index(LAST) :]])}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, "utf-8")
