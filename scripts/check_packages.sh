#!/usr/bin/env bash
# Install the last commit as a wheel, an sdist and a git URL, each into a clean venv, and use it from
# another folder. Then do the same with a pipeline from `spacy package`. The kernels compile three times.
set -euo pipefail
clone=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
git clone --quiet "$clone" source
cp -r source/assets/demo .

# Make a venv of this name, and install the rest of the arguments into it.
install() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet "${@:2}"
}

use() {
  "$1/bin/spacy-classic" annotate demo/story.txt --format conllu | grep --count nsubj
  "$1/bin/spacy-classic" annotate demo/story.txt --format html | grep --count '<svg'
  "$1/bin/spacy-classic" summarize demo/reviews.csv --format html | grep --count blockquote
  "$1/bin/spacy-classic" config ner | cmp - source/configs/ner.cfg
  echo "$1 works"
}

install builder build
builder/bin/python -m build --outdir dist source > build.log
ls -l dist
install wheel dist/*.whl
use wheel
install sdist dist/*.tar.gz
use sdist
install git "git+file://$clone"
use git

wheel/bin/spacy-classic config ner -o ner.cfg
wheel/bin/spacy train ner.cfg -o out --paths.train demo/train.jsonl --paths.dev demo/dev.iob2 > train.log
mkdir packages
wheel/bin/spacy package out/model-best packages --name ports --version 1.0.0 > package.log
install user dist/*.whl packages/*/dist/*.tar.gz
rm -r out
user/bin/python -c 'import spacy; assert spacy.load("en_ports")("Nora Vance sailed to Lisbon.").ents'
echo "the packaged pipeline works"
