"""How the narratives' themes, tensions and tone have moved."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from kernle_nlp.core.emotion import known_mean
from kernle_nlp.core.records import Epoch, SelfNarrative
from kernle_nlp.core.selection import folded


@dataclass(frozen=True)
class Thread:
    """An unbroken run of versions with a theme or a tension. `until` is None while it lasts."""

    narrative_type: str
    name: str
    since: datetime
    until: datetime | None
    days: int
    versions: int
    status: str  # a theme is persistent, new or gone; a tension, open or resolved


@dataclass(frozen=True)
class Version:
    id: str
    narrative_type: str
    created_at: datetime
    epoch: str | None
    valence: float | None
    arousal: float | None
    valence_change: float | None
    themes_added: list[str]
    themes_dropped: list[str]


@dataclass(frozen=True)
class EpochTone:
    epoch: str | None
    versions: int
    valence: float | None
    arousal: float | None
    themes: list[str]


@dataclass(frozen=True)
class NarrativeThemes:
    themes: list[Thread]
    tensions: list[Thread]
    versions: list[Version]
    epochs: list[EpochTone]


def narrative_themes(
    narratives: list[SelfNarrative], epochs: list[Epoch], now: datetime
) -> NarrativeThemes:
    """`narratives` come oldest first."""
    result = NarrativeThemes([], [], [], [])
    for kind in dict.fromkeys(narrative.narrative_type for narrative in narratives):
        chain = [narrative for narrative in narratives if narrative.narrative_type == kind]
        result.themes.extend(_threads(chain, lambda n: n.key_themes, _theme_status, now))
        result.tensions.extend(
            _threads(chain, lambda n: n.unresolved_tensions, _tension_status, now)
        )
        for previous, narrative in zip([None, *chain], chain, strict=False):
            result.versions.append(_version(narrative, previous, _epoch_name(narrative, epochs)))
    result.versions.sort(key=lambda version: version.created_at)
    names = [_epoch_name(narrative, epochs) for narrative in narratives]
    for name in dict.fromkeys(names):
        own = [narrative for narrative, of in zip(narratives, names, strict=True) if of == name]
        result.epochs.append(
            EpochTone(
                name,
                len(own),
                known_mean(narrative.emotion.valence for narrative in own),
                known_mean(narrative.emotion.arousal for narrative in own),
                list({folded(t): t for narrative in own for t in narrative.key_themes}.values()),
            )
        )
    return result


def _theme_status(lasts: bool, versions: int) -> str:
    return "gone" if not lasts else "persistent" if versions > 1 else "new"


def _tension_status(lasts: bool, versions: int) -> str:
    return "open" if lasts else "resolved"


def _threads(
    chain: list[SelfNarrative],
    names_of: Callable[[SelfNarrative], list[str]],
    status: Callable[[bool, int], str],
    now: datetime,
) -> list[Thread]:
    named = [{folded(name): name for name in names_of(narrative)} for narrative in chain]
    threads = []
    for key, name in {key: name for names in named for key, name in names.items()}.items():
        start = 0
        for present, run in groupby(key in names for names in named):
            end = start + len(list(run))
            if present:
                since = chain[start].created_at
                until = chain[end].created_at if end < len(chain) else None
                days = max(0, ((until or now) - since).days)
                state = status(until is None, end - start)
                threads.append(
                    Thread(chain[0].narrative_type, name, since, until, days, end - start, state)
                )
            start = end
    return threads


def _version(
    narrative: SelfNarrative, previous: SelfNarrative | None, epoch: str | None
) -> Version:
    def only_in(first: list[str], second: list[str]) -> list[str]:
        return [name for name in first if folded(name) not in map(folded, second)]

    before = previous.key_themes if previous else []
    valence, earlier = narrative.emotion.valence, previous.emotion.valence if previous else None
    return Version(
        narrative.id,
        narrative.narrative_type,
        narrative.created_at,
        epoch,
        valence,
        narrative.emotion.arousal,
        None if valence is None or earlier is None else round(valence - earlier, 3),
        only_in(narrative.key_themes, before),
        only_in(before, narrative.key_themes),
    )


def _epoch_name(narrative: SelfNarrative, epochs: list[Epoch]) -> str | None:
    """The epoch that it was scoped to, else the one in which it was written."""
    for epoch in epochs:
        scoped = narrative.epoch_id
        if epoch.id == scoped if scoped else epoch.holds(narrative.created_at):
            return f"{epoch.epoch_number}. {epoch.name}"
    return narrative.epoch_id
