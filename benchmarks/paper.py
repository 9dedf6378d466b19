"""Paritosh's basketball experiment: leave one value out, on raw and on enriched cases."""

import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import header, row, shared
from likewise import KnowledgeBase
from likewise.ontologies import ontology_path

QUANTITIES = ["height_in", "assists", "free_throws", "points", "rebounds", "three_point_pct"]
POSITIONS = ["PG", "SG", "SF", "PF", "C"]
DRAWS = 50
# Values left out in each draw. With 15 players that is every value.
TRIED = {15: 90, 50: 30, None: 12}


def errors(size: int | None, seed: int) -> Any:
    """Return relative errors, one row for each value left out: raw, enriched, median, default."""
    players, generator = pd.read_csv(shared("data/nba/players.csv")), np.random.default_rng(seed)
    if size:
        players = players[players.position.isin(POSITIONS)].groupby("position").sample(size // 5, random_state=seed)
    players = players.set_index("player")[["position", *QUANTITIES]]
    enriched = KnowledgeBase().load(ontology_path("basketball")).load(players)
    # Raw cases have no levels and no qprops: two numbers match only if they are equal.
    raw = {
        q: KnowledgeBase().load(players, kinds={other: "category" for other in QUANTITIES if other != q})
        for q in QUANTITIES
    }
    # A relative error needs a true value above zero.
    values = [
        (player, quantity) for player in players.index for quantity in QUANTITIES if players.at[player, quantity] > 0
    ]
    found = []
    for at in generator.permutation(len(values))[: TRIED[size]]:
        player, quantity = values[at]
        guesses = (
            raw[quantity].estimate(quantity, case=player, strategy="paper").value,
            enriched.estimate(quantity, case=player, strategy="paper").value,
            players[quantity].drop(player).median(),
            enriched.estimate(quantity, case=player).value,
        )
        found.append(np.abs(np.array(guesses) / players.at[player, quantity] - 1))
    return found


if __name__ == "__main__":
    draws = int(sys.argv[1]) if sys.argv[1:] else DRAWS
    header(f"Mean relative error over {draws} draws", "players", "paper, raw", "paper, enriched", "median", "default")
    with ProcessPoolExecutor() as pool:
        for size in TRIED:
            means = np.array([np.mean(each, axis=0) for each in pool.map(errors, [size] * draws, range(draws))])
            spreads = means.std(axis=0) / np.sqrt(draws)
            row(
                size or "all 444",
                *(f"{mean:.1%} ± {spread:.1%}" for mean, spread in zip(means.mean(axis=0), spreads, strict=True)),
            )
