"""Print what importing the factories adds to importing spaCy, as every `spacy.load` does."""

import subprocess
import sys
from statistics import median

PROGRAM = """
import spacy, time
start = time.perf_counter()
import spacy_classic.factories
print(time.perf_counter() - start)
"""

if __name__ == "__main__":
    runs = [float(subprocess.check_output([sys.executable, "-P", "-c", PROGRAM])) for _ in range(5)]
    print(f"{1000 * median(runs):.0f} ms")
