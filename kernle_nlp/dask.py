"""Importing this module gives every Dask DataFrame an `emotion` accessor."""

import os
from collections.abc import Hashable
from dataclasses import astuple, dataclass
from typing import Any

from kernle_nlp.batch.results import Asked
from kernle_nlp.batch.worker import WantedModel, detector_for, full_name
from kernle_nlp.detection.detector import Detector
from kernle_nlp.errors import KernleError, needs_extra

with needs_extra("dask", "kernle_nlp.dask"):
    import dask.dataframe as dd
    from dask.dataframe.extensions import register_dataframe_accessor

    from kernle_nlp.pandas import EmotionAccessor as PandasAccessor

__all__ = ["EmotionAccessor"]


class EmotionAccessor:
    """`df.emotion` for a Dask DataFrame."""

    def __init__(self, frame: dd.DataFrame) -> None:
        self._frame = frame

    def detect(
        self,
        text: Hashable | None = None,
        *,
        detector: Detector | None = None,
        model: str | os.PathLike[str] | None = None,
        device: str = "cpu",
    ) -> dd.DataFrame:
        """The columns that the pandas accessor gives, lazily, a partition at a time.

        A `detector` serves in this process alone. Any other loads `model` on `device`, once.
        """
        model = full_name(model)
        at_hand = detector or Detector(model, workers=1)
        empty = PandasAccessor(self._frame._meta).detect(text, detector=at_hand)
        scoring = _Scoring(text, WantedModel.like(at_hand, model, device, Asked()), detector)
        scored: dd.DataFrame = self._frame.map_partitions(scoring, meta=empty)
        return scored


@dataclass(frozen=True)
class _Scoring:
    text: Hashable | None
    wanted: WantedModel
    detector: Detector | None = None

    def __call__(self, partition: Any) -> Any:
        try:
            detector = self.detector or detector_for(self.wanted)
        except KernleError as error:
            raise KernleError(f"a worker is refused: {error} (it loads `model=`)") from error
        return PandasAccessor(partition).detect(self.text, detector=detector)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Scoring, (self.text, self.wanted)  # a loaded model can't be pickled

    def __dask_tokenize__(self) -> tuple[Any, ...]:
        return self.text, *astuple(self.wanted)


register_dataframe_accessor("emotion")(EmotionAccessor)
