"""The spans that a person chose, in a record that an annotation tool exported.

These tools hand back whatever was imported with a text, such as a model's guesses, beside the
person's work. So only the field that the tool itself writes may be read, even if it is empty.
"""

from typing import Any

from ..errors import ClassicError

Fields = dict[str, Any]  # a record, with its keys in lower case


def is_declined(fields: Fields) -> bool:
    """Say whether a record, or one of Prodigy's spans, was rejected, skipped or never annotated."""
    if str(fields.get("answer")).strip().lower() in ("reject", "ignore"):
        return True
    if _is_minimal_task(fields):
        return fields["annotation_id"] in (None, "")
    annotations = _annotations(fields)
    return annotations is not None and all(map(_is_cancelled, annotations))


def is_partial(fields: Fields) -> bool:
    """Say whether a person judged only the spans shown, as in Prodigy's yes-or-no interface."""
    return fields.get("_view_id") == "ner"


def chosen_fields(fields: Fields) -> Fields:
    """Return the fields in which the person's spans may be. For an unknown tool that is all."""
    if (annotations := _annotations(fields)) is not None:
        return {"spans": _agreed_regions(annotations)}
    if _is_minimal_task(fields):
        return {key: _regions(value) for key, value in fields.items() if _has_regions(value)}
    if "_task_hash" in fields or {"answer", "spans"} <= fields.keys():  # Prodigy
        return {"spans": fields.get("spans")}
    if "id" in fields and isinstance(fields.get("comments"), list):  # doccano
        key = "entities" if "relations" in fields or "cats" in fields else "label"
        if fields.get(key) == [] or _has_items(fields.get(key), list | dict):
            return {key: fields[key]}
    return fields


def _annotations(fields: Fields) -> list[Fields] | None:
    """Return those of a Label Studio task, or None for any other record."""
    annotations: Any = fields.get("annotations", fields.get("completions"))
    if _has_items(annotations, dict) and any("result" in each for each in annotations):
        return annotations
    is_task = isinstance(fields.get("data"), dict)
    if (
        is_task
        and not annotations
        and fields.keys() & {"annotations", "completions", "predictions"}
    ):
        return []
    return None


def _is_minimal_task(fields: Fields) -> bool:
    """Label Studio's JSON-MIN has the task's data and the person's regions side by side."""
    return {"annotation_id", "annotator"} <= fields.keys()


def _is_cancelled(annotation: Fields) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _agreed_regions(annotations: list[Fields]) -> list[Fields]:
    """One that is marked as the ground truth settles a difference between annotations."""
    done = [each for each in annotations if not _is_cancelled(each)]
    done = [each for each in done if each.get("ground_truth")] or done
    versions = [_regions(_values(each.get("result") or [])) for each in done]
    if len({frozenset(map(_labelled_place, regions)) for regions in versions}) > 1:
        raise ClassicError(
            f"the text has {len(done)} annotations that differ. Export one for each text, or "
            "mark one as the ground truth."
        )
    return versions[0]


def _values(result: Any) -> list[Any]:
    if not isinstance(result, list):
        raise ClassicError('"result" must be a list.')
    return [item.get("value") for item in result if isinstance(item, dict)]


def _regions(values: list[Any]) -> list[Fields]:
    """A choice or a note on a labelled region repeats its offsets, and is no second span."""
    regions = [value for value in values if isinstance(value, dict) and "start" in value]
    labelled = {_place(region) for region in regions if "labels" in region}
    return [region for region in regions if "labels" in region or _place(region) not in labelled]


def _has_regions(value: Any) -> bool:
    return _has_items(value, dict) and any({"start", "labels"} <= item.keys() for item in value)


def _has_items(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)


def _place(region: Fields) -> str:
    return f"{region['start']}-{region.get('end')}"


def _labelled_place(region: Fields) -> str:
    return f"{_place(region)} {region.get('labels')}"
