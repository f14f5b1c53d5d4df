"""The small part of the quality corpus: see tests/bench/quality.py."""
from dataclasses import replace

import pytest

from tests.bench import quality


@pytest.mark.slow
@pytest.mark.parametrize("name", quality.DRAWN["small"])
def test_no_fit_is_worse_than_its_record(name, tmp_path):
    record = quality.read_record()
    for row in quality.measure(name, quality.DRAWN["small"][name], list(quality.FITS), tmp_path):
        assert quality.passes(quality.judge(row, record)), (row, record.get((name, row.fit)))


@pytest.mark.parametrize(
    "change, passes",
    [
        ({"length": 80_099}, True),
        ({"length": 80_101}, False),
        ({"length": 70_000}, True),
        ({"length": 70_000, "nmi": 0.87}, False),
        ({"identity": "other"}, False),
        ({"fit": "other"}, False),
    ],
)
def test_the_verdict_allows_only_its_slack(change, passes):
    row = quality.Row("graph", "fit", "identity", 100_000, 80_000, 5, 0.9)
    assert quality.passes(quality.judge(replace(row, **change), {("graph", "fit"): row})) == passes
