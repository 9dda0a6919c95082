"""Check that the English pipeline that a release saved gives the same with the installed code.

    python -P scripts/check_release.py [COMMIT]

The pipeline is too large to keep as a fixture, so this builds the release in a venv of its own.
"""

import json
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

ROOT = Path(__file__).resolve().parents[1]
FORMAT_1 = "a0d3967"
sys.path.append(str(ROOT / "tests"))


def answers_of(folder: Path) -> dict:
    import spacy

    import answers

    texts = [*answers.TEXTS, (ROOT / "assets/demo/story.txt").read_text(encoding="utf-8")]
    return answers.pipeline_answers(spacy.load(folder / "pipeline"), texts)


def save(folder: Path) -> None:
    """This part runs under the release."""
    import spacy_classic

    spacy_classic.load().to_disk(folder / "pipeline")
    (folder / "answers.json").write_text(json.dumps(answers_of(folder)), encoding="utf-8")


def check(commit: str) -> None:
    from answers import assert_same

    with TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True)
        python = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
        release = f"git+{ROOT.as_uri()}@{commit}"
        subprocess.run([python, "-m", "pip", "install", "--quiet", release, "pytest"], check=True)
        subprocess.run([python, "-P", __file__, "--save", folder], check=True)
        # Rules are code and not weights, so today's hold for saved models too. Coreference's are
        # switched off, and aspects, which have nothing but rules, are left out.
        with (
            patch("spacy_classic.coref.clusters.Entity.agrees", return_value=True),
            patch("spacy_classic.coref.clusters.NEW_SUBJECT", 1),
        ):
            both = answers_of(folder), json.loads((folder / "answers.json").read_bytes())
        for doc in (doc for answers in both for doc in answers["docs"]):
            del doc["spans"]["aspects"]
        assert_same(*both)
    print(f"The pipeline of {commit} opens, and its weights give the same.")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--save", folder]:
            save(Path(folder))
        case arguments:
            check(*arguments or [FORMAT_1])
