"""These tests need the package `sbm` to be installed; .ci/python does that."""
import numpy as np
import pytest


@pytest.fixture
def programs(sbm):
    """The same fixture, under a name that leaves `sbm` to the package."""
    return sbm


@pytest.fixture(scope="session")
def edges():
    """Three planted blocks on the nodes 0 to 89, each edge once, in no order."""
    random = np.random.default_rng(5)
    block = random.permutation(90) % 3
    chance = np.where(block[:, None] == block, 0.3, 0.06)
    return random.permutation(np.argwhere(np.triu(random.random((90, 90)) < chance, 1)))
