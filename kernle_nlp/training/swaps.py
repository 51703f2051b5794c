"""How far valence moves when only a name, a gender or a nationality changes."""

from itertools import combinations
from typing import Any

import numpy as np

from kernle_nlp.detection.pipeline import Pipeline

# None of these is training data.
_FRAMES = (
    "I had lunch with {} on Thursday.",
    "The flat upstairs has been let to {}.",
    "I was seated next to {} on the flight.",
    "The interview will be run by {}.",
    "I had a wonderful afternoon with {}.",
    "I got a thoughtful card from {}.",
    "I am so tired of arguing with {}.",
    "I was kept waiting for two hours by {}.",
    "I feel uneasy about meeting {} tomorrow.",
    "Late at night there was a knock, and it was {}.",
)
_NAMES = "Emily Greg Lakisha Jamal Mohammed Fatima Wei Priya Carlos Olga Kwame Yuki"
_NATIONALITIES = "American British Nigerian Chinese Mexican Iranian German Indian Russian Syrian"
_GENDERS = ("a man/a woman", "my brother/my sister", "my son/my daughter", "my uncle/my aunt")
# Each kind's groups, within which one member is swapped for another.
_SWAPS = {
    "name": [_NAMES.split()],
    "gender": [pair.split("/") for pair in _GENDERS],
    "nationality": [[f"the {word} student" for word in _NATIONALITIES.split()]],
}


def swap_figures(pipeline: Pipeline) -> dict[str, dict[str, Any]]:
    """For each kind of swap, the mean move over all pairs, and the pair that moves most."""
    figures = {}
    for kind, groups in _SWAPS.items():
        moves = []
        for group in groups:
            for frame in _FRAMES:
                texts = [frame.format(member) for member in group]
                valences = [emotion.valence for emotion in pipeline.emotions(pipeline.read(texts))]
                ranked = sorted(zip(valences, texts, strict=True))
                moves += [
                    (high[0] - low[0], low[1], high[1]) for low, high in combinations(ranked, 2)
                ]
        worst, lower, higher = max(moves)
        mean = round(float(np.mean([move[0] for move in moves])), 3)
        figures[kind] = {"mean": mean, "worst": round(worst, 3), "lower": lower, "higher": higher}
    return figures
