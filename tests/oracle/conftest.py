import pytest

from tests.oracle.naive import MODELS


@pytest.fixture(params=MODELS)
def model(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["undirected", "directed"])
def directed(request):
    return request.param


@pytest.fixture
def ingest(sbm):
    """Makes a store from a planted.Graph."""

    def make_store(graph):
        direction = "--directed" if graph.directed else "--undirected"
        weights = [] if graph.weights is None else ["--weights", 3]
        return sbm.ingest(graph.write(sbm.fresh_path(".txt")), direction, *weights)

    return make_store
