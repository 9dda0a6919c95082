"""Cut the README's picture out of the page that `annotate --format html` would write."""

import re
from pathlib import Path

import spacy_classic
from spacy_classic.formats.page import section

TEXT = "Nora Vance flew to Lisbon, but she did not like her hotel."

if __name__ == "__main__":
    picture = re.findall("<svg.*?</svg>", section(spacy_classic.load()(TEXT)))[0]
    width, height = (int(size) + 20 for size in re.findall(r'"(\d+)"', picture)[:2])
    frame = f'width="{width}" height="{height}" viewBox="-10 -10 {width} {height}"'
    on_white = re.sub(
        'width=.*?viewBox=".*?"', f'{frame} style="background: white"', picture, count=1
    )
    (Path(__file__).parents[1] / "docs" / "sentence.svg").write_text(f"{on_white}\n", "utf-8")
