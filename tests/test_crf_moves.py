"""Max-flow and moves, against an independent solver and brute force."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from vidseg_cli.crf.field import Field, Labelling, Lists
from vidseg_cli.crf.inference import ZONES, label_subspaces, minimise
from vidseg_cli.crf.maxflow import FlowNetwork, add_arcs, add_node, max_flow, on_source_side
from vidseg_cli.crf.moves import Move, expand, swap
from vidseg_cli.crf.settings import CrfSettings
from vidseg_cli.kernels import kernel
from vidseg_cli.workers import Workers


@kernel
def cut_graph(network, excess, arcs, sides):
    for value in excess:
        add_node(network, value)
    for arc in arcs:
        add_arcs(network, arc[0], arc[1], arc[2], arc[3])
    flow = max_flow(network)
    for node in range(len(sides)):
        sides[node] = on_source_side(network, node)
    return flow


@pytest.mark.parametrize("seed", range(40))
def test_max_flow_equals_scipy(seed):
    random = np.random.default_rng(seed)
    nodes = int(random.integers(2, 60))
    excess, ends = random.integers(-30, 31, nodes), random.integers(0, nodes, (3 * nodes, 2))
    arcs = np.column_stack([ends, random.integers(0, 12, ends.shape)])[ends[:, 0] != ends[:, 1]]
    capacity = np.zeros((nodes + 2, nodes + 2), np.int32)
    np.add.at(capacity, (arcs[:, 0], arcs[:, 1]), arcs[:, 2])
    np.add.at(capacity, (arcs[:, 1], arcs[:, 0]), arcs[:, 3])
    capacity[nodes, :nodes], capacity[:nodes, nodes + 1] = excess.clip(0), (-excess).clip(0)
    sides = np.zeros(nodes, bool)
    flow = cut_graph(FlowNetwork.allocate(nodes, len(arcs)), excess, arcs, sides)
    assert flow == maximum_flow(csr_array(capacity), nodes, nodes + 1).flow_value
    sides = np.append(sides, [True, False])
    assert capacity[sides][:, ~sides].sum() == flow


class Instance:
    """A random field, with eq. 3 written out plainly."""

    def __init__(self, seed, leaves=8, labels=3, reach=8):
        random = np.random.default_rng(seed)
        home = np.arange(leaves) * labels // leaves
        near = np.abs(home[:, None] - np.arange(labels)) <= 2
        self.start = np.array([random.choice(np.flatnonzero(row)) for row in near], np.int32)
        self.allowed = near & (random.random((leaves, labels)) < 0.8)
        self.allowed[np.arange(leaves), self.start] = True
        self.unary = random.integers(0, 40, (leaves, labels))
        pairs = [(a, b) for a, b in combinations(range(leaves), 2) if b - a < reach]
        self.edges = [(a, b, random.integers(15)) for a, b in pairs if random.random() < 0.3]
        self.cliques = []
        for first in random.integers(0, leaves - reach + 1, leaves // 2):
            members = first + np.sort(random.choice(reach, random.integers(2, 6), replace=False))
            self.cliques.append((members, random.integers(1, 5, len(members)), random.integers(9)))
        leaf, label = np.nonzero(self.allowed)
        a, b, weight = np.array(self.edges, int).reshape(-1, 3).T
        clique = np.concatenate([[n] * len(each[0]) for n, each in enumerate(self.cliques)])
        member, mass = (np.concatenate([each[part] for each in self.cliques]) for part in (0, 1))
        self.field = Field(
            Lists.gather(label, leaf, self.unary[leaf, label], labels),
            Lists.gather(np.r_[a, b], np.r_[b, a], np.r_[weight, weight], leaves),
            Lists.gather(clique, member, mass, len(self.cliques)),
            Lists.gather(member, clique, mass, leaves),
            np.array([each[2] for each in self.cliques], np.int32),
        )

    def labelling(self):
        costs = self.unary[np.arange(len(self.start)), self.start]
        return Labelling(self.start.copy(), costs.astype(np.int32))

    def energy(self, labels):
        labels = np.array(labels)
        total = self.unary[np.arange(len(labels)), labels].sum()
        total += sum(weight for a, b, weight in self.edges if labels[a] != labels[b])
        for members, masses, slope in self.cliques:
            size = masses.sum()
            strays = size - np.bincount(labels[members], masses).max()
            total += slope * size * min(strays / (size / 2), 1)
        return round(total)


@pytest.mark.parametrize("seed", range(40))
def test_each_expansion_is_the_best_possible(seed):
    case = Instance(seed)
    labelling = case.labelling()
    for alpha in range(3):
        choices = [
            {own, alpha} if may else {own}
            for own, may in zip(labelling.label, case.allowed[:, alpha], strict=True)
        ]
        expand(case.field, labelling, np.array([alpha]), Move.allocate(case.field))
        best = min(map(case.energy, product(*choices)))
        assert case.energy(labelling.label) == case.field.energy(labelling) == best


@pytest.mark.parametrize("seed", range(40))
def test_each_swap_is_the_best_possible(seed):
    case = Instance(seed)
    labelling = case.labelling()
    for pair in combinations(range(3), 2):
        free = case.allowed[:, pair].all(axis=1) & np.isin(labelling.label, pair)
        choices = [pair if may else [own] for own, may in zip(labelling.label, free, strict=True)]
        swap(case.field, labelling, np.array([pair]), Move.allocate(case.field))
        best = min(map(case.energy, product(*choices)))
        assert case.energy(labelling.label) == case.field.energy(labelling) == best


@pytest.mark.parametrize("moves", ["expansion", "swap", "both"])
def test_energy_never_rises_and_subspaces_are_independent(moves):
    case, zone = Instance(1, leaves=400, labels=100, reach=6), np.arange(400, dtype=np.uint8)
    zone[:] = np.arange(400) // 100
    assert set(label_subspaces(case.field, zone)) == set(range(ZONES + 1))
    results = []
    for threads in (1, 4):
        labelling, energies = case.labelling(), [case.energy(case.start)]
        with Workers(threads) as workers:
            for _ in range(3):
                minimise(case.field, labelling, zone, CrfSettings(moves=moves), workers)
                energies.append(case.energy(labelling.label))
        assert energies == sorted(energies, reverse=True)
        assert energies[-1] < energies[0]
        results.append(labelling.label)
    np.testing.assert_array_equal(*results)
