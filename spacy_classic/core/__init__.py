"""What every task shares: components, arrays, features, learners, the lattice, storage."""

from importlib.util import find_spec

if find_spec(f"{__name__}._weights") is None:
    raise ImportError(
        "spacy_classic was imported from a source folder whose kernels are not compiled. Run "
        "from another folder, start Python with -P, or install with `pip install -e .`"
    )
