"""Importing this module gives every Dask DataFrame an `emotion` accessor."""

import os
from collections.abc import Callable, Hashable, Iterable
from dataclasses import astuple, dataclass
from typing import Any

from kernle_nlp.batch.results import Asked, asked_for, distinct
from kernle_nlp.batch.scoring import WantedModel, detector_for, full_name
from kernle_nlp.core.errors import KernleError, needs_extra
from kernle_nlp.detection.detector import Detector
from kernle_nlp.formats.codebook import GivenCodebook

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
        language: str | None = None,
        aspects: bool = False,
        scores: bool = False,
        about: str | Iterable[str] | None = None,
        codebook: GivenCodebook | None = None,
    ) -> dd.DataFrame:
        """The columns that the pandas accessor gives, lazily, a partition at a time.

        A `detector` serves in this process alone. Any other loads `model` on `device`, once.
        """
        asked = asked_for(language, aspects, scores, about, codebook)
        options = {"text": text, **vars(asked)}
        return self._mapped(PandasAccessor.detect, options, asked, detector, model, device)

    def aspects(
        self,
        text: Hashable | None = None,
        *,
        terms: Iterable[str] | None = None,
        language: str | None = None,
        detector: Detector | None = None,
        model: str | os.PathLike[str] | None = None,
        device: str = "cpu",
    ) -> dd.DataFrame:
        """A row for each aspect, under the index of its text. The rest is as for `detect`."""
        options = {"text": text, "terms": terms and distinct(terms), "language": language}
        return self._mapped(PandasAccessor.aspects, options, Asked(), detector, model, device)

    def _mapped(
        self,
        method: Callable[..., Any],
        options: dict[str, Any],
        asked: Asked,
        detector: Detector | None,
        model: str | os.PathLike[str] | None,
        device: str,
    ) -> dd.DataFrame:
        model = full_name(model)
        at_hand = detector or Detector(model, workers=1)
        empty = method(PandasAccessor(self._frame._meta), **options, detector=at_hand)
        wanted = WantedModel.like(at_hand, model, device, asked)
        scoring = _Scoring(method, options, wanted, detector)
        scored: dd.DataFrame = self._frame.map_partitions(scoring, meta=empty)
        return scored


@dataclass(frozen=True)
class _Scoring:
    method: Callable[..., Any]  # of the pandas accessor
    options: dict[str, Any]
    wanted: WantedModel
    detector: Detector | None = None

    def __call__(self, partition: Any) -> Any:
        try:
            detector = self.detector or detector_for(self.wanted)
        except KernleError as error:
            raise KernleError(f"a worker is refused: {error} (it loads `model=`)") from error
        return self.method(PandasAccessor(partition), **self.options, detector=detector)

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the detector, which every task and the scheduler would load anew.
        return _Scoring, (self.method, self.options, self.wanted)

    def __dask_tokenize__(self) -> tuple[Any, ...]:
        return self.method.__name__, *self.options.items(), *astuple(self.wanted)


register_dataframe_accessor("emotion")(EmotionAccessor)
