"""GeoQuery and MetaQA, as facts and as questions in JSONL."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from . import find, scratch

MAJOR = {"city": 150_000, "river": 750, "lake": 5000}
_RELATIONS = {"loc": "in", "traverse": "flows_through", "next_to": "borders", "len": "length"}
_KINDS = ("state", "city", "river", "place", "lake", "mountain", "capital", "major")
_EXTREMES = {
    **{"largest": ("argmax", "size"), "smallest": ("argmin", "size")},
    **{"highest": ("argmax", "elevation"), "lowest": ("argmin", "elevation")},
    **{"longest": ("argmax", "length"), "shortest": ("argmin", "length")},
}
_COMPARISONS = {
    "higher_2": ("more", "elevation"),
    "lower_2": ("less", "elevation"),
    "longer": ("more", "length"),
}


def geobase() -> Path:
    """Write the Prolog facts as triples. A thing's label is its name, which others may share."""
    return _written("geobase.tsv", ("\t".join(map(str, fact)) for fact in _geo_facts()))


def geoquery(split: str) -> Path:
    """Write the questions with their FunQL in our notation. `dev` is a sixth of `train`."""
    lines = find(f"assets/geoquery/{'test' if split == 'test' else 'train'}.jsonl").read_text(
        "utf-8"
    )
    records = list(map(json.loads, lines.splitlines()))
    things = _things()
    chosen = {"dev": records[::6], "tuning": [r for i, r in enumerate(records) if i % 6]}
    rows = (
        {"question": r["question"], "answers": r["answer"]}
        | ({} if split in ("dev", "test") else {"form": _form(r["funql"], things)})
        for r in chosen.get(split, records)
    )
    return _written(f"geoquery-{split}.jsonl", map(json.dumps, rows))


def geoquery_forms(split: str) -> Path:
    """Write the questions with their forms alone, from the makers' file, which has no answers."""
    train, dev, test = (
        set(find(f"assets/geoquery/split880/fold-0-{name}.ids").read_text("utf-8").split())
        for name in ("train", "tune", "test")
    )
    ids = {"train": train - dev, "dev": dev, "test": test}[split]
    things, rows = _things(), []
    for example in ElementTree.parse(find("assets/geoquery/corpus-true.xml")).iter("example"):
        funql = example.findtext("mrl[@lang='geo-funql']", "").strip()
        if example.get("id") in ids and (form := _form(funql, things)):
            rows.append({"question": example.findtext("nl[@lang='en']", "").strip(), "form": form})
    return _written(f"geoquery-forms-{split}.jsonl", map(json.dumps, rows))


def metaqa(split: str, hops: Iterable[int], *, brackets: bool = True) -> Path:
    """Write the questions with their answers. The corpus's dev files serve as `train`."""
    rows = []
    for n in hops:
        path = find(f"assets/metaqa/{n}-hop/qa_{'test' if split == 'test' else 'dev'}.txt")
        for question, answers in (
            line.split("\t") for line in path.read_text("utf-8").splitlines()
        ):
            question = question if brackets else re.sub(r"[\[\]]", "", question)
            rows.append({"question": question, "answers": answers.split("|")})
    return _written(f"metaqa-{split}.jsonl", map(json.dumps, rows))


def _written(name: str, lines: Iterable[str]) -> Path:
    (path := scratch("facts") / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def _things() -> list[str]:
    return list(dict.fromkeys(fact[0] for fact in _geo_facts()))


def _geo_facts() -> Iterator[tuple[str, str, Any]]:
    def thing(name: str, kind: str, where: str = "", **sizes: float) -> Iterator[tuple]:
        id = f"{name} ({where or kind})"
        yield from [(id, "label", name), (id, "type", kind)]
        yield from [(id, "in", "usa (country)")] * (kind != "country")
        if "population" in sizes and "area" in sizes:
            sizes["density"] = sizes["population"] / sizes["area"]
        for relation, size in [*sizes.items(), *(("size", x) for x in list(sizes.values())[:1])]:
            yield id, relation, f"{size:.15g}"
        if next(iter(sizes.values()), 0) > MAJOR.get(kind, float("inf")):
            yield id, "type", "major"

    text, capitals = find("assets/geoquery/geobase.txt").read_text("utf-8"), list[tuple]()
    for kind, cells in re.findall(r"(?m)^(\w+)(\(.*\))\.", text):
        name, *rest = ast.literal_eval(cells)
        state = f"{name} (state)"
        if kind == "state":
            yield from thing(name, kind, area=rest[3], population=rest[2])
            capital = f"{rest[1]} ({rest[0]})"
            capitals += thing(rest[1], "capital", rest[0])
            capitals += [(capital, "in", state), (state, "capital", capital)]
        elif kind == "city":
            yield from thing(rest[1], kind, rest[0], population=rest[2])
            yield f"{rest[1]} ({rest[0]})", "in", state
        elif kind in ("river", "lake"):
            yield from thing(name, kind, **{"length" if kind == "river" else "area": rest[0]})
            for relation in ("in", "flows_through")[: 1 + (kind == "river")]:
                places = [*(f"{s} (state)" for s in rest[1]), "usa (country)"]
                yield from ((f"{name} ({kind})", relation, place) for place in places)
        elif kind == "border":
            yield from ((state, "borders", f"{other} (state)") for other in rest[1])
        elif kind == "highlow":
            for relation, (place, height) in {
                "high_point": rest[1:3],
                "low_point": rest[3:],
            }.items():
                yield from thing(place, "place", where := f"in {rest[0]}", elevation=height)
                yield from [(id := f"{place} ({where})", "in", state), (state, relation, id)]
        elif kind == "mountain":
            yield from thing(rest[1], kind, elevation=rest[2])
            yield f"{rest[1]} (mountain)", "in", state
        elif kind == "country":
            yield from thing(name, kind, area=rest[1], population=rest[0])
            for alias in ("us", "united states", "america", "country"):
                yield "usa (country)", "alias", alias
    yield from capitals  # last, so that a capital which is a city has that as its first kind


def _form(funql: str, things: list[str]) -> str | None:
    def named(name: str, where: str) -> str:
        found = [
            json.dumps(id) for id in things if re.fullmatch(rf"{re.escape(name)} \({where}\)", id)
        ]
        return f"or({', '.join(found)})" if len(found) > 1 else found[0]

    def relation(name: str) -> str:
        stem = name.removesuffix("_1").removesuffix("_2")
        return "~" * (name.endswith("_2") and stem != "next_to") + _RELATIONS.get(stem, stem)

    def counted(name: str, node: Any, kinds: str = "all") -> str:
        if node.func.id in _KINDS:
            return counted(name, node.args[0], f'and(~type("{node.func.id}"), {kinds})')
        link = relation(node.func.id)
        link = link if link == "borders" else link[1:] if link[0] == "~" else f"~{link}"
        return f"{name}({kinds}, {link}, {form(node.args[0])})"

    def form(node: Any) -> str:
        if not isinstance(node, ast.Call):
            return str(node.value) if isinstance(node, ast.Constant) else "all"
        name, first = node.func.id, node.args[0]  # type: ignore[attr-defined]
        if name == "cityid":
            return named(first.value, getattr(node.args[1], "value", "[a-z]{2}"))
        if name.endswith("id"):
            return named(first.value, "in [a-z]{2}" if name == "placeid" else name[:-2])
        if name in ("most", "fewest"):
            return counted(name, first)
        if name.endswith("_one") or name == "sum":
            operator = {"largest": "argmax", "smallest": "argmin"}.get(name[:-4], name)
            return f"{operator}({form(first.args[0])}, {relation(first.func.id)})"
        inner = ", ".join(map(form, node.args))
        if name in _KINDS:
            return f'and(~type("{name}"), {inner})'
        if name in _EXTREMES:
            return "{}({inner}, {})".format(*_EXTREMES[name], inner=inner)
        if name in _COMPARISONS:
            return "{}({}, {inner})".format(*_COMPARISONS[name], inner=inner)
        operators = {"answer": "", "count": "count", "exclude": "except", "intersection": "and"}
        return f"{operators.get(name, relation(name))}({inner})" if name != "answer" else inner

    try:
        return form(ast.parse(funql, mode="eval").body)
    except LookupError:  # a name that the facts lack
        return None
