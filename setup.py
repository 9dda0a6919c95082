"""Compile the kernels, and put configs/ in the package. The rest is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_namespace_packages, setup

# If the compiler fuses no multiply-add, every vector width rounds alike and gives the same labels.
# It vectorises a square root only if that need not set errno.
GCC_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]
FLAGS = ["/O2"] if sys.platform == "win32" else GCC_FLAGS

kernels = [
    Extension(
        ".".join(path.with_suffix("").parts),
        [path.as_posix()],
        include_dirs=["spacy_classic/native"],
        depends=[header.as_posix() for header in Path("spacy_classic").rglob("*.h")],
        extra_compile_args=FLAGS,
    )
    for path in sorted(Path("spacy_classic").rglob("*.pyx"))
]
# What Cython needs for typed buffers is compiled once, and not into every kernel.
SHARED = "spacy_classic.native._shared"
kernels.append(Extension(SHARED, ["spacy_classic/native._shared.c"], extra_compile_args=FLAGS))
directives = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}
setup(
    packages=[
        *find_namespace_packages(
            include=["spacy_classic", "spacy_classic.*"], exclude=["*__pycache__"]
        ),
        "spacy_classic.configs",
    ],
    package_dir={"spacy_classic.configs": "configs"},
    ext_modules=cythonize(
        kernels, compiler_directives=directives, shared_utility_qualified_name=SHARED
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
