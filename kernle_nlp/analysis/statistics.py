"""Every interval and test: of mean valences, and whether two means differ by more than chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise
from statistics import NormalDist, fmean, pvariance

from kernle_nlp.analysis.writers import Unit, Writers
from kernle_nlp.core.emotion import known_mean
from kernle_nlp.core.entry import Entry

MOST_COMPARED = 20  # the largest; pairs grow with the square

CHANCE = 0.05
NORMAL = NormalDist().inv_cdf(1 - CHANCE / 2)
# A few equal values don't prove that there is no spread, so each mean starts from one guess.
_GUESSED_VARIANCE = 0.3**2
_GUESSED_USUAL_VARIANCE = 0.4**2
_BORROWED = 4  # entries
_MOST_TERMS = 10_000


class Sample(dict[int, float]):
    """A value for each of some entries, by its number. `Collection.sample` makes one.

    It knows who wrote them and when, so that no interval takes one person for many.
    """

    def __init__(
        self, values: Mapping[int, float], entries: Mapping[int, Entry], writers: Writers
    ) -> None:
        super().__init__(values)
        self.entries, self.writers = entries, writers
        self._units: dict[Unit, dict[Hashable, list[float]]] = {}
        self._means: dict[Unit, Mean] = {}  # a sample is in many pairs

    @classmethod
    def of(cls, entries: Iterable[Entry], writers: Writers) -> "Sample":
        """Their valences."""
        numbered = {id(entry): entry for entry in entries}
        return cls({n: entry.valence for n, entry in numbered.items()}, numbered, writers)

    def by(self, unit: Unit) -> dict[Hashable, list[float]]:
        if unit not in self._units:
            found = self._units[unit] = defaultdict(list)
            for number, value in self.items():
                found[self._key(number, unit)].append(value)
        return self._units[unit]

    def mean(self, unit: Unit | None = None) -> "Mean":
        if (unit := unit or self.writers.unit) not in self._means:
            self._means[unit] = Mean.of(self.by(unit), unit)
        return self._means[unit]

    @property
    def valence(self) -> float:
        """The mean, rounded once for all that show it."""
        return round(self.mean().value, 3)

    def _key(self, number: int, unit: Unit) -> Hashable:
        if unit == "people":
            return self.writers.person(self.entries[number])
        return self.entries[number].date if unit == "days" and self.entries[number].at else number


@dataclass(frozen=True)
class Difference:
    """The mean valence of `first` less that of `second`.

    `low` and `high` bound a 95% interval, widened for the number of comparisons that were made
    together. The difference is `beyond_chance` if that interval leaves out zero. `sizes` has the
    number of entries, days or people on each side, as `unit` says. If it is `paired`, it is the
    mean change of the people who are on both sides.
    """

    first: Hashable
    second: Hashable
    difference: float
    low: float
    high: float
    beyond_chance: bool
    unit: Unit
    sizes: tuple[int, int]
    paired: bool


class Differences(list[Difference]):
    """A list of differences, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        from kernle_nlp.present.notebook import differences_html

        return differences_html(self)


@dataclass(frozen=True)
class Mean:
    """`pulls` has how far each unit draws the mean its way; their squares sum to its variance."""

    value: float
    pulls: dict[Hashable, float]
    variance: float
    freedom: float

    @classmethod
    def of(cls, units: Mapping[Hashable, list[float]], unit: Unit) -> "Mean":
        """Each person weighs the same, while a day weighs as much as its entries."""
        count = sum(map(len, units.values()))
        means = {key: fmean(values) for key, values in units.items()}
        if unit == "people":
            value, weights = fmean(means.values()), dict.fromkeys(units, 1 / len(units))
        else:
            value = fmean([each for values in units.values() for each in values])
            weights = {key: len(values) / count for key, values in units.items()}
        pulls = {key: weight * (means[key] - value) for key, weight in weights.items()}
        guess = _GUESSED_VARIANCE / count**2
        if unit == "entries":
            return cls(value, pulls, _squares(pulls.values()) + guess, count)
        if len(units) == 1:
            return cls(value, pulls, guess, 0)
        # A unit lies nearer the mean for having drawn it. With equal weights this is n - 1 for n.
        pulls = {key: pull / math.sqrt(1 - weights[key]) for key, pull in pulls.items()}
        freedom = max(1 / _squares(weights.values()) - 1, 1)
        return cls(value, pulls, max(_squares(pulls.values()), guess), freedom)

    def interval(self) -> tuple[float, float]:
        margin = _margin(self.variance, self.freedom)
        return round(max(-1.0, self.value - margin), 3), round(min(1.0, self.value + margin), 3)


@dataclass(frozen=True)
class Feeling:
    """The mean over `count` entries. `low` and `high` bound a 95% interval for the valence.

    `people` counts their writers, if those are known; among many, each counts once in the valence.
    `tags` has the share of the entries that carry each emotion tag, the commonest first.
    """

    count: int
    valence: float | None
    low: float | None
    high: float | None
    arousal: float | None
    tags: dict[str, float]
    people: int | None

    @staticmethod
    def of(
        valences: Sample, arousals: Sequence[float | None], tags: Sequence[list[str]]
    ) -> "Feeling":
        people = len(valences.by("people")) if valences.writers.known else None
        if not valences:
            return Feeling(0, None, None, None, None, {}, people)
        figures = valences.valence, *valences.mean().interval(), known_mean(arousals)
        return Feeling(len(valences), *figures, shares_of(tags), people)


def shares_of(tags: Sequence[list[str]]) -> dict[str, float]:
    """Of some entries: the share that has each tag, the commonest first."""
    times = Counter(sorted(tag for own in tags for tag in own))
    return {tag: round(count / len(tags), 3) for tag, count in times.most_common()}


def differences(valences: Mapping[Hashable, Sample]) -> list[Difference]:
    """Of every pair, in the order given. Those without any entry are not compared."""
    largest = sorted(valences, key=lambda name: -len(valences[name]))[:MOST_COMPARED]
    pairs = list(combinations([name for name in valences if valences[name] and name in largest], 2))
    return [d for a, b in pairs if (d := difference(a, valences[a], b, valences[b], len(pairs)))]


def difference(
    first: Hashable, these: Sample, second: Hashable, those: Sample, comparisons: int = 1
) -> Difference | None:
    """Welch's test, or Student's for pairs of people, with Bonferroni's correction."""
    if not (these and those):
        return None
    unit = these.writers.unit if these.writers.unit == those.writers.unit else "people"
    ours, theirs = these.by(unit), those.by(unit)
    shared, sizes = [key for key in ours if key in theirs], (len(ours), len(theirs))
    least_variance = _GUESSED_VARIANCE / (len(these) + len(those)) ** 2
    if paired := unit == "people" and len(shared) > max(min(sizes) / 2, 1):
        changes = [fmean(ours[key]) - fmean(theirs[key]) for key in shared]
        gap, freedom, sizes = fmean(changes), len(shared) - 1.0, (len(shared), len(shared))
        variance = _squares(change - gap for change in changes) / freedom / len(shared)
    else:
        a, b = these.mean(unit), those.mean(unit)
        gap, variance, freedom = a.value - b.value, a.variance + b.variance, 0
        if a.freedom and b.freedom:
            freedom = variance**2 / (a.variance**2 / a.freedom + b.variance**2 / b.freedom)
        if shared:
            freedom = min(freedom, max(a.freedom, b.freedom))
            variance -= 2 * math.fsum(a.pulls[key] * b.pulls[key] for key in shared)
    margin = _margin(max(variance, least_variance), freedom, CHANCE / comparisons)
    low, high = round(max(-2.0, gap - margin), 3), round(min(2.0, gap + margin), 3)
    is_sure = abs(gap) > margin and min(sizes) > 1
    return Difference(first, second, round(gap, 3), low, high, is_sure, unit, sizes, paired)


def _margin(variance: float, freedom: float, chance: float = CHANCE) -> float:
    return student(freedom, chance) * math.sqrt(variance) if freedom else math.inf


def _squares(values: Iterable[float]) -> float:
    return math.fsum(value**2 for value in values)


def steadied_margin(valences: Sequence[float], usual: float) -> float:
    """Of a 95% interval for the mean of a period. A few entries say little of their own spread, so
    they borrow some entries' worth of the journal's `usual_variance`."""
    mean, count = fmean(valences), len(valences)
    squares = sum((valence - mean) ** 2 for valence in valences)
    return NORMAL * math.sqrt((squares + _BORROWED * usual) / (count - 1 + _BORROWED) / count)


def usual_variance(in_order: Sequence[float]) -> float:
    """From neighbouring entries, so that slow changes of mood don't count as noise."""
    halves = [(after - before) ** 2 / 2 for before, after in pairwise(in_order)]
    return (sum(halves) + _GUESSED_USUAL_VARIANCE) / (len(halves) + 1)


def pooled_margin(squares: float, these: int, those: int) -> float:
    """Of a 95% interval for the gap between two means that share one variance.

    `squares` sums the squared distance of each value from its own side's mean.
    """
    freedom = these + those - 2
    return student(freedom) * math.sqrt(squares / freedom * (1 / these + 1 / those))


def r_interval(r: float, pairs: int) -> tuple[float, float]:
    """The 95% interval of a correlation, by Fisher's z. NaN where there is none."""
    return _around_r(r, NORMAL / math.sqrt(pairs - 3) if pairs > 3 else math.nan)


def jackknifed_r_interval(r: float, without_each: Sequence[float]) -> tuple[float, float]:
    """The same, from Fisher's z of the data without each unit in turn."""
    if not all(map(math.isfinite, without_each)):
        return math.nan, math.nan
    freedom = len(without_each) - 1
    return _around_r(r, student(freedom) * math.sqrt(freedom * pvariance(without_each)))


def _around_r(r: float, margin: float) -> tuple[float, float]:
    z = math.atanh(r) if abs(r) < 1 else math.nan
    return math.tanh(z - margin), math.tanh(z + margin)


@lru_cache(4096)
def student(freedom: float, chance: float = CHANCE) -> float:
    """The two-sided critical value of t, by Newton's method: SciPy is no base dependency.

    The tail is convex and t is never below z, so from z each step rises toward it.
    """
    half = freedom / 2
    log_beta = math.lgamma(half) + math.lgamma(0.5) - math.lgamma(half + 0.5)
    t, step = NormalDist().inv_cdf(1 - chance / 2), math.inf
    while step > 1e-9 * t:
        density = math.exp(-(half + 0.5) * math.log1p(t * t / freedom) - log_beta) / freedom**0.5
        tails = 2 * t * density / freedom / _beta_fraction(half, 0.5, freedom / (freedom + t * t))
        step = (tails - chance) / (2 * density)
        t += step
    return t


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method."""
    value, above, below = 1.0, 1.0, 0.0
    for n in range(1, _MOST_TERMS):
        m = n // 2
        top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        term = top * x / ((a + n - 1) * (a + n))
        above, below = 1 + term / above, 1 / (1 + term * below)
        value *= above * below
        if n % 2 and abs(above * below - 1) < 1e-13:
            break
    return value
