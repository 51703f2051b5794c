"""What a job did."""

from collections import Counter
from dataclasses import dataclass, field

from kernle_nlp.batch.results import Result


@dataclass
class FileSummary:
    """What `detect_file` did. A row has one text for each column that was scored.

    `rows` were written, of which `resumed` had been scored by an earlier run, and `skipped` more
    were broken. `blank` counts the texts without a result, and `unread` those in a language that
    the model does not read. The other texts give `valence`, their mean, and `tags`, which counts
    their first tags. `languages` counts the texts in each.
    """

    rows: int = 0
    resumed: int = 0
    skipped: int = 0
    blank: int = 0
    unread: int = 0
    valence: float | None = None
    tags: dict[str, int] = field(default_factory=dict)
    languages: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class Tally:
    def __init__(self) -> None:
        self.rows = self.skipped = self._blank = 0
        self._valence_sum = 0.0
        self._first_tags = Counter[str]()
        self._read, self._unread = Counter[str](), Counter[str]()

    def add(self, results: list[Result | None]) -> None:
        self.rows += 1
        for result in results:
            if result is None:
                self._blank += 1
            elif result.understood:
                self._read[result.language] += 1
                self._valence_sum += result.valence
                if result.tags:
                    self._first_tags[result.tags[0]] += 1
            else:
                self._unread[result.language] += 1

    def summary(self) -> FileSummary:
        read, unread, warnings = self._read.total(), self._unread.total(), []
        if self.skipped:
            warnings.append(f"skipped {self.skipped:,} of {self.skipped + self.rows:,} rows")
        if unread:
            codes = ", ".join(f"{code} {count:,}" for code, count in self._unread.most_common(5))
            warnings.append(
                f"{unread:,} {'text is' if unread == 1 else 'texts are'} in a language that the "
                f"model does not read ({codes}); such rows have understood = false, and their "
                "scores are guesses, with a confidence of 0.2 at most"
            )
        return FileSummary(
            rows=self.rows,
            skipped=self.skipped,
            blank=self._blank,
            unread=unread,
            valence=round(self._valence_sum / read, 3) if read else None,
            tags=dict(self._first_tags.most_common()),
            languages=dict((self._read + self._unread).most_common()),
            warnings=warnings,
        )
