"""Ask about the likeliest passages first, and stop once no more that speak of a topic turn up.

After each round, a linear fit of the answers so far says which are likeliest now.
"""

from collections.abc import Callable, Sequence

import numpy as np

from kernle_nlp.embedding import Floats, unit

FEWEST = 2000  # passages; fewer are all asked
MOST_PHRASES = 3  # with more, the shortlists together would hold most passages
DRY_ROUNDS = 2  # fitted by benchmarks/topic_fit.py
_ROUNDS = 40  # would ask them all
_LEAST_YIELD = 0.01  # of all that were found; dry rounds find no more than this together
_RIDGE, _UNASKED_WEIGHT, _QUERY_WEIGHT = 0.3, 0.2, 0.2


def ask_likely(
    gists: Floats,
    query: Floats,
    certain: Sequence[int],
    chances: Callable[[list[int]], Sequence[float]],
) -> None:
    """`chances` asks about some rows, and gives 0 for those that are silent on the topic.

    The `certain` rows are asked in any case.
    """
    rows = unit(gists)
    centre = rows.mean(axis=0)
    rows -= centre
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None].clip(min=1e-6)
    # Until it is asked, a row counts a little as a silent one.
    spread = _UNASKED_WEIGHT * rows.T @ rows + _RIDGE * np.eye(len(centre), dtype=np.float32)
    pull, direction = np.zeros_like(centre), unit(query)
    is_asked, found = np.zeros(len(rows), bool), list[int]()
    while not (is_asked.all() or _has_dried_up(found)):
        scores = rows @ (unit(np.linalg.solve(spread, pull)) + _QUERY_WEIGHT * direction)
        ranked = np.argsort(-scores, kind="stable")
        chosen = ranked[~is_asked[ranked]][: len(rows) // _ROUNDS + 1].tolist()
        chosen = chosen if found else sorted({*chosen, *certain})
        answers, own = np.array(chances(chosen), np.float32), rows[chosen]
        spread += (1 - _UNASKED_WEIGHT) * own.T @ own
        pull += answers @ own
        is_asked[chosen] = True
        found.append(int(np.count_nonzero(answers)))


def _has_dried_up(found: list[int]) -> bool:
    return len(found) > DRY_ROUNDS and sum(found[-DRY_ROUNDS:]) <= _LEAST_YIELD * sum(found)
