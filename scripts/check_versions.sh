#!/usr/bin/env bash
# Run the quick tests, with warnings as errors, at both ends of what the package declares.
#
#     scripts/check_versions.sh newest|lowest [PYTEST ARGUMENTS]
#
# newest: conda-forge's latest Python, or PYTHON_VERSION, with the latest of every dependency.
# lowest: the oldest Python, with each dependency at its lower bound.
#
# It needs micromamba. Set VERSIONS_FOLDER to keep the environment for the next run.
set -euo pipefail

end=${1:?Say "newest" or "lowest".}
shift
cd "$(dirname "$0")/.."
if [[ -z "${VERSIONS_FOLDER:-}" ]]; then
    VERSIONS_FOLDER=$(mktemp -d)
    trap 'rm -rf "$VERSIONS_FOLDER"' EXIT
fi
environment="$VERSIONS_FOLDER/$end/environment" copy="$VERSIONS_FOLDER/$end/source"

# A copy has no corpora, so the tests that need one skip.
rm -rf "$copy/tests" && mkdir -p "$copy"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp -p --parents -t "$copy"
cd "$copy"

case $end in
newest) python="python${PYTHON_VERSION:+=$PYTHON_VERSION}" ;;
lowest) python="python=$(sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)" ;;
*) echo 'Say "newest" or "lowest".' >&2 && exit 2 ;;
esac
[[ -d "$environment" ]] || micromamba create --quiet --yes --prefix "$environment" -c conda-forge "$python" pip
export PATH="$environment/bin:$PATH"

python - "$end" >bounds.txt <<'PYTHON'
import sys, tomllib
if sys.argv[1] == "lowest":
    for requirement in tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]:
        print(requirement.replace(">=", "=="))
PYTHON
python -m pip install --quiet --constraint bounds.txt ".[test]"
python --version && python -m pip list --format freeze | grep -iE '^(numpy|scipy|spacy|thinc|typer)=='

# Old releases of typer and spaCy import what click has since deprecated.
pytest -n auto -m "not slow" -W error -W "ignore:'click.:DeprecationWarning" \
    -W "ignore:Importing 'parser.split_arg_string':DeprecationWarning" "$@"
