"""SQuAD's articles. Its test set is not public, so the dev file serves as one."""

import json
from pathlib import Path

from . import find, scratch

TUNING_ARTICLES = 8


def articles(name: str) -> list[dict]:
    """Return the articles of the official `train` or `dev` file."""
    return json.loads(find(f"assets/squad-1.1/{name}-v1.1*.json").read_bytes())["data"]


def whole(split: str) -> Path:
    """Write a split in which `dev` is the last few training articles."""
    found = articles("dev" if split == "test" else "train")
    own = {"train": found[:-TUNING_ARTICLES], "dev": found[-TUNING_ARTICLES:], "test": found}
    return _written(split, own[split])


def part(split: str) -> Path:
    """Write a split of the dev file alone, for a reader that is trained in minutes."""
    return _written(f"part-{split}", part_articles(split))


def part_articles(split: str) -> list[dict]:
    """Of each twelve articles of the dev file, one is for `dev` and two are for `test`."""
    splits = ["dev", "test", "test", *["train"] * 9]
    return [article for i, article in enumerate(articles("dev")) if splits[i % 12] == split]


def _written(name: str, own: list[dict]) -> Path:
    (path := scratch("squad") / f"{name}.json").write_text(json.dumps({"data": own}), "utf-8")
    return path
