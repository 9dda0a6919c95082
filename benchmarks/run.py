"""Measure tables, keep them in benchmarks/results/, and write them into the manual.

docs/benchmarks.md has the method, and says where the corpora go.
"""

import sys
from argparse import ArgumentParser

from harness import pages, results
from harness.tables import select


def main() -> None:
    """Do what the command line asks."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SUITE[.TABLE]", help="all, if none is named")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="only list the tables")
    instead.add_argument("--pages", action="store_true", help="only write the manual's figures")
    options = parser.parse_args()
    if options.pages:
        pages.write()
        return
    try:
        tables = select(options.names)
    except LookupError as error:
        parser.error(str(error))
    for table in tables:
        if options.list:
            print(f"{table.name:30}{table.summary}")
            continue
        print(f"Measuring {table.name}", file=sys.stderr)
        results.save(table.name, result := table.measure())
        print(
            pages.markdown({table.name: result}) if result.rows else "No rows.",
            end="\n\n",
            flush=True,
        )
        pages.write()


if __name__ == "__main__":
    main()
