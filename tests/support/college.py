"""Writes one college of SBM_TEST_DATA as the two tables that the manual's walks read.

    python3 -m tests.support.college FOLDER
"""
import csv
import os
import sys
from pathlib import Path

import numpy as np

COLUMNS = ["status", "gender", "major", "minor", "dorm", "year", "high_school"]


def write_college(archive: Path, folder: Path) -> None:
    """The archive has a row for each attribute, with 0 for a missing value. It numbers an edge
    source × nodes + target, and has the steps between those numbers, a row for each byte."""
    with np.load(archive) as arrays:
        people, planes = arrays["attributes"].T, arrays["gaps"].astype(np.int64)
    numbers = np.cumsum(256 ** np.arange(len(planes)) @ planes)
    with open(folder / "friendships.csv", "w", newline="") as file:
        pairs = (divmod(number, len(people)) for number in numbers.tolist())
        csv.writer(file).writerows([("from", "to"), *pairs])
    with open(folder / "people.csv", "w", newline="") as file:
        rows = ([node, *(code or "" for code in row)] for node, row in enumerate(people.tolist()))
        csv.writer(file).writerows([["id", *COLUMNS], *rows])


if __name__ == "__main__":
    write_college(Path(os.environ["SBM_TEST_DATA"]) / "colleges/Caltech36.npz", Path(sys.argv[1]))
