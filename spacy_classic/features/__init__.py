"""Words as arrays, and the features that models read from them. Nothing here imports spaCy."""

from importlib.util import find_spec

if find_spec(f"{__name__}._features") is None:
    raise ImportError(
        "spacy_classic was imported from a source folder whose kernels are not compiled. Run "
        "from another folder, start Python with -P, or install with `pip install -e .`"
    )
