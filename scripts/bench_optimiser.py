"""Graph-shifts beside α-expansion, on the same energies and on one thread."""

from itertools import islice

import numpy as np

from scripts import peers
from scripts.footage import frames_of, shipped_logits
from scripts.measuring import Places, needs, show, timed
from vidseg_cli.vgs.energy import cheapest_labels
from vidseg_cli.vgs.preparation import Observation
from vidseg_cli.vgs.settings import LOWEST_FLOOR, VgsSettings
from vidseg_cli.vgs.stream import solve_video
from vidseg_cli.vgs.strips import StripSolver
from vidseg_cli.workers import Workers

RAW = {"solver": "mrf", "smoothing": 0, "probability_floor": LOWEST_FLOOR}
CASES = {
    "default weights": VgsSettings(),
    "plain Potts of weight 2, on the raw scores": VgsSettings(**RAW, potts_weight=2, edge_floor=1),
}


@needs("camvid")
def beside_expansion(places: Places) -> None:
    frames, rows = list(frames_of(places.camvid / "val")), []
    sources = {"boosting tree": list(shipped_logits(frames))}
    if places.network:
        files = sorted((places.network / "val").iterdir())
        sources["network"] = [np.load(file).astype(np.float32) for file in files]
    for source, scores in sources.items():
        for name, settings in CASES.items():
            rows.append([source, name, *compare([*map(Observation, frames, scores)], settings)])
    headings = ["scores", "energy", "% of its gain", "times as fast"]
    show("Graph-shifts beside α-expansion", headings, rows, 1)


def compare(seen: list[Observation], settings: VgsSettings) -> tuple[float, float]:
    totals, solver = np.zeros((2, 2)), None
    for solution in islice(solve_video(seen, settings, Workers()), 5, None, 10):
        energy = solution.energy
        if solver is None:
            solver = StripSolver(energy.costs.shape, settings)
            solver.minimise(energy, Workers())  # A stream keeps its solver, with memory in place.
        results = (
            timed(solver.minimise, energy, Workers()),
            peers.alpha_expansion(energy, len(seen[0].scores)),
        )
        start = energy.of(cheapest_labels(energy.costs)[0])
        totals += [(start - energy.of(labels), seconds) for labels, seconds in results]
    (gain, seconds), (peer_gain, peer_seconds) = totals
    return 100 * gain / peer_gain, peer_seconds / seconds
