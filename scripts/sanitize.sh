#!/usr/bin/env bash
# Build the kernels under AddressSanitizer and UBSan in a copy of the source, and run pytest there.
#
#     scripts/sanitize.sh [PYTEST ARGUMENTS]
#
# It needs Linux, gcc, and the project's test dependencies in the active environment. Set
# SANITIZE_FOLDER to keep the copy, so that the next run compiles only what has changed.
set -euo pipefail

cd "$(dirname "$0")/.."
if [[ -z "${SANITIZE_FOLDER:-}" ]]; then
    SANITIZE_FOLDER=$(mktemp -d)
    trap 'rm -rf "$SANITIZE_FOLDER"' EXIT
fi
mkdir -p "$SANITIZE_FOLDER"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp -p --parents -t "$SANITIZE_FOLDER"
cd "$SANITIZE_FOLDER"

checks="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
CC=gcc CFLAGS="$checks" LDFLAGS="$checks" python setup.py -q build_ext --inplace --parallel 1

# Python itself is not instrumented, so the runtime is loaded first, and with it the C++ library,
# whose exceptions it intercepts. Python frees little at exit, and refuses huge arrays by itself.
export LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
# The kernels are C, so a `new` that is ended by `free` is another package's, such as pytrec_eval's.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:abort_on_error=1:alloc_dealloc_mismatch=0
export UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
export PYTHONPATH="$PWD" PYTHONMALLOC=malloc
# A report goes to the real stderr, which pytest's default capture would lose with the process.
python -m pytest --capture=sys "$@"
