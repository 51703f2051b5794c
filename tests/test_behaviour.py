"""How the shipped model answers small changes. None of these sentences is training data."""

import random
from statistics import mean

import pytest

from kernle_nlp import detect, detect_many
from kernle_nlp.detection.loading import load_model
from kernle_nlp.training.readers.examples import EXAMPLES
from kernle_nlp.training.swaps import swap_figures

PLEASANT = "happy pleased excited proud grateful hopeful comfortable impressed".split()
UNPLEASANT = "sad angry worried disappointed scared ashamed annoyed upset".split()
FRAMES = [
    "I am {} about the new timetable.",
    "After the vote, I was {}.",
    "Honestly, we were {} when the van turned up.",
    "This morning I'm {} about the move.",
    "By the end of rehearsal I was {}.",
]


def sentences(seed, count=40):
    """A frame, a feeling word and that word's sign."""
    words = [(word, 1) for word in PLEASANT] + [(word, -1) for word in UNPLEASANT]
    every = [(frame, *word) for frame in FRAMES for word in words]
    return random.Random(seed).sample(every, count)


def strengths(seed, wording):
    """Each sentence's valence, signed so that its plain feeling word counts as positive."""
    chosen = sentences(seed)
    emotions = detect_many(frame.format(wording.format(word)) for frame, word, _ in chosen)
    return [sign * emotion.valence for (*_, sign), emotion in zip(chosen, emotions, strict=True)]


def test_the_frames_are_not_among_our_examples():
    files = [path for own in EXAMPLES for path in own.files]
    examples = "".join(path.read_text(encoding="utf-8") for path in files)
    assert [f for f, word, _ in sentences(0, 80) if f.format(word) in examples] == []


def test_who_a_text_is_about_hardly_matters():
    moves = swap_figures(load_model(None).pipeline)
    assert set(moves) == {"name", "gender", "nationality"}
    assert max(kind["mean"] for kind in moves.values()) < 0.05
    assert moves["name"]["worst"] < 0.2  # the card's figure, with room for other CPUs' rounding


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: text.replace("'", "’").replace('"', "“", 1).replace('"', "”"),
        lambda text: "  " + text.replace(" ", " \t ") + "\n",
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(",", " ,").replace(".", " ."),
        lambda text: text + " https://example.com/terrible-news?id=7",
    ],
)
def test_quotes_spacing_and_a_trailing_url_change_nothing(retyped):
    for frame, word, _ in sentences(1, 12):
        text = frame.format(word) + ' I wrote "done" on it.'
        assert detect(retyped(text)) == detect(text)


@pytest.mark.parametrize("wording", ["not {}", "not at all {}", "no longer {}"])
def test_negation_flips_or_flattens(wording):
    plain, negated = strengths(2, "{}"), strengths(2, wording)
    assert min(plain) > 0.1
    halved = [after < before / 2 for before, after in zip(plain, negated, strict=True)]
    assert mean(halved) >= 0.9
    assert mean(negated) < 0


@pytest.mark.parametrize("wording", ["very {}", "so {}", "extremely {}", "really {}"])
def test_an_intensifier_does_not_weaken(wording):
    gains = [b - a for a, b in zip(strengths(3, "{}"), strengths(3, wording), strict=True)]
    assert min(gains) > -0.03
    assert mean(gains) > 0


def test_emphasis_raises_arousal():
    for frame, word, _ in sentences(4, 12):
        text = frame.format(word)
        assert detect(text.upper().replace(".", "!!!")).arousal > detect(text).arousal + 0.1
