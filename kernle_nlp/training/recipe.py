"""Every setting of a training run. The manifest keeps a copy."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Recipe:
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    epochs: int = 2
    batch_size: int = 48
    max_tokens: int = 64
    encoder_rate: float = 1.5e-4
    head_rate: float = 2e-3
    seed: int = 0
    # How many times an epoch shows each corpus; a fraction is a fresh sample every epoch.
    passes: dict[str, float] = field(
        default_factory=lambda: {
            "goemotions": 1.0,
            "empathetic": 0.9,
            "emobank": 2.0,
            "vader": 0.7,
            "glasgow": 0.6,
            "examples": 3.0,
        }
    )
    # The share of our examples that each epoch also shows between neutral sentences.
    padded_share: float = 0.5
