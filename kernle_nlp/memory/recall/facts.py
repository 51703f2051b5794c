"""What a vector says of a fact in someone's life: its subject, and whether it tells of a change.

A question is nearer in meaning to other questions than to its answer, unless both are seen along
the directions that questions and their answers share. `python benchmarks/recall_changes.py view`
finds those for the English embedder.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from kernle_nlp.embedding import Embedder, Floats, unit
from kernle_nlp.resources import DATA_DIR

FILE = DATA_DIR / "facts.npz"


@dataclass(frozen=True)
class View:
    centre: Floats
    directions: Floats | None  # a column for each
    change: Floats

    def subjects(self, vectors: Floats) -> Floats:
        """Unit vectors, which are near where the subject is the same."""
        centred = vectors - self.centre
        return unit(centred if self.directions is None else centred @ self.directions)

    def changes(self, vectors: Floats) -> Floats:
        return np.asarray((vectors - self.centre) @ self.change)


def view_for(embedder: Embedder, usual: Floats) -> View:
    """For any other embedder, we only take away what is `usual` among the memories."""
    name, saved = _saved()
    return saved if embedder.id == name else View(usual, None, np.zeros_like(usual))


@cache
def _saved() -> tuple[str, View]:
    with np.load(FILE) as saved:
        parts = (saved[name].astype(np.float32) for name in ("centre", "directions", "change"))
        return str(saved["embedder"]), View(*parts)
