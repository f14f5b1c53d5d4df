"""Graphs of shapes that a k×k table of rates does not suit."""
import numpy as np

from tests.support.planted import Graph, Integers, simple_edges


def shuffled(pairs: Integers, block: Integers, seed: int = 1) -> Graph:
    """Renames the nodes, so that ids say nothing about the blocks."""
    name = np.random.default_rng([seed, 1]).permutation(len(block))
    return Graph(simple_edges(name[pairs], False), block[np.argsort(name)])


def many_communities(
    sizes: Integers, degree: int, mixing: float, *, hubs: bool = False, seed: int = 1
) -> Graph:
    """Pairs off edge ends: within each block, but for the share `mixing`."""
    random = np.random.default_rng(seed)
    block = np.repeat(np.arange(len(sizes)), sizes)
    pull = np.minimum(random.random(len(block)) ** -0.5, 12) if hubs else np.ones(len(block))
    ends = np.repeat(np.arange(len(block)), random.poisson(degree * pull / pull.mean()))
    pool = np.where(random.random(len(ends)) < mixing, len(sizes), block[ends])
    ends = ends[np.argsort(pool + random.random(len(ends)))]
    return shuffled(ends[: len(ends) // 2 * 2].reshape(-1, 2), block, seed)


def power_law_sizes(nodes: int, least: int, most: int) -> Integers:
    """Sizes whose density falls as their square, at even quantiles: about `nodes` in all."""
    count = round(nodes * (1 / least - 1 / most) / np.log(most / least))
    quantiles = (np.arange(count) + 0.5) / count
    return np.array(0.5 + 1 / (1 / most + quantiles * (1 / least - 1 / most)), np.int64)


def clique_ring(cliques: int, size: int) -> Graph:
    """Each clique's last node is tied to the next one's first."""
    members = np.arange(cliques * size).reshape(cliques, size)
    inside = members[:, np.column_stack(np.triu_indices(size, 1))].reshape(-1, 2)
    ties = np.column_stack([members[:, -1], np.roll(members[:, 0], -1)])
    return shuffled(np.vstack([inside, ties]), members.ravel() // size)


def with_leaves(core: Graph, each: int) -> Graph:
    """Hangs about `each` nodes of degree 1 on every node. Those of one block are another."""
    hosts = np.random.default_rng(1).integers(core.nodes, size=each * core.nodes)
    stems = np.column_stack([hosts, core.nodes + np.arange(len(hosts))])
    blocks = np.concatenate([core.truth, core.truth[hosts] + core.truth.max() + 1])
    return shuffled(np.vstack([core.edges, stems]), blocks)


def grid(side: int) -> Graph:
    nodes = np.arange(side * side)
    across = nodes[nodes % side < side - 1, None] + [0, 1]
    down = nodes[:-side, None] + [0, side]
    return shuffled(np.vstack([across, down]), np.zeros_like(nodes))


def random_tree(nodes: int) -> Graph:
    """Each node hangs from a uniform one before it."""
    later = np.arange(1, nodes)
    parents = (later * np.random.default_rng(1).random(len(later))).astype(np.int64)
    return shuffled(np.column_stack([parents, later]), np.zeros(nodes, np.int64))


def dense_blocks(nodes: int, blocks: int, inside: float, outside: float, seed: int = 1) -> Graph:
    """Tosses a coin for every pair."""
    block = np.arange(nodes) % blocks
    chance = np.where(np.equal.outer(block, block), inside, outside)
    heads = np.random.default_rng(seed).random(chance.shape) < chance
    return shuffled(np.argwhere(np.triu(heads, 1)), block, seed)


def hub_noise(nodes: int, exponent: float, seed: int = 1) -> Graph:
    """Pairs off edge ends at random. The degrees follow a power law from 3 up."""
    random = np.random.default_rng(seed)
    degrees = np.minimum(3 * random.random(nodes) ** (1 / (1 - exponent)), nodes).astype(np.int64)
    ends = random.permutation(np.repeat(np.arange(nodes), degrees))
    return shuffled(ends[: len(ends) // 2 * 2].reshape(-1, 2), np.zeros(nodes, np.int64), seed)
