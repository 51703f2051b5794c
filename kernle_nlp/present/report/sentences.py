"""The top of the page: what was found, and what a reader must know to trust it."""

from functools import partial

from kernle_nlp.analysis.statistics import MOST_COMPARED, Difference
from kernle_nlp.present import findings
from kernle_nlp.present.report.data import longest_text
from kernle_nlp.present.report.privacy import LEAST_QUOTED
from kernle_nlp.present.report.story import Story
from kernle_nlp.present.wording import (
    MOST_NAMED,
    Link,
    Sentence,
    compared,
    counted,
    gap,
    listed,
    long_date,
    signed,
    speaker_notes,
    summary,
    sure_ones,
    tested_notes,
    unanswered_notes,
    voices,
)

_OUTDATED = (
    "This stack holds moods that an earlier model read, which may be wrong, above all in languages "
    "other than English. Redetect them, and write the report again."
)


def title_of(story: Story) -> str:
    """One day may be just that of an import, so it is no title."""
    if story.span is None:
        return counted(len(story.collection), "entry", "entries")
    if story.has_days:
        return " to ".join(map(long_date, story.span))
    return " to ".join(dict.fromkeys(f"{day:%B} {day.year}" for day in story.span))


def findings_of(story: Story) -> list[Sentence]:
    trajectory, valences = story.trajectory, story.collection.valences
    emotions = [entry.emotions for entry in story.entries]
    all_dated = len(trajectory.entries) == len(valences)
    tells_days = all_dated and (story.has_days or not story.disclosure.is_of_many)
    mood = findings.overall(valences, emotions, trajectory.days if tells_days else [])
    said = summary(story.topics, story.is_diary)
    sentences = [
        *([mood, said] if story.is_diary else [said, _commonest(story), mood]),
        *_groups(story),
        *(_asked(story, n) for n in range(story.asked)),
    ]
    if story.span:
        grain = story.disclosure.grain
        sentences += findings.over_time(trajectory, trajectory.shifts, story.text, grain)
    return list(filter(None, sentences))


def caveats_of(story: Story) -> list[Sentence]:
    sentences: list[Sentence] = [[n] for n in speaker_notes(story.collection.writers.speaker)]
    unread = sum(not entry.is_felt for entry in story.entries)
    undated = len(story.entries) - unread - len(story.trajectory.entries)
    longest = longest_text(story)
    sentences += [[note] for note in unanswered_notes(story.collection)]
    sentences += _held_back(story)
    if unread:
        sentences.append(
            _counted(
                unread,
                "unread",
                "in a language that no model reads, and left out of every count and mean.",
            )
        )
    if undated and story.trajectory.entries:
        sentences.append(
            _counted(undated, "undated", "undated, and left out of all that shows time.")
        )
    if cut := sum(len(entry.text) > longest for entry in story.entries):
        how = f"cut at {longest:,} characters, to keep the page small."
        sentences.append(_counted(cut, "cut", f"{how} A report of fewer entries shows more."))
    if story.outdated:
        sentences.append([_OUTDATED])
    if not story.text:
        sentences.append(
            ["All words, tags and names were left out, and so were the names of topics and groups."]
        )
    return sentences


def differences_of(story: Story) -> list[Sentence]:
    """Between the groups' whole moods."""
    sentences = compared(story.differences, partial(_group_link, story), " in mood")
    return sentences + [[note] for note in tested_notes(_answering_groups(story))]


def topic_differences_of(story: Story) -> list[Sentence]:
    """One for each topic on which groups differ, the largest difference first."""
    return [_on_topic(story, topic) for topic in _dividing_topics(story)]


def topic_turns_of(story: Story) -> list[tuple[int, Sentence]]:
    """Each with its year, in order. Too few days for a turn may still show a change."""
    turns = []
    for number, topic in enumerate(story.topics):
        start: Sentence = ["The feeling about ", Link(topic.name, {"topic": number}), " "]
        for shift in topic.trajectory.shifts:
            told = findings.turn(shift, story.disclosure.grain, topic=number)
            turns.append((shift.date, [*start, *told, "."]))
        if not topic.trajectory.shifts and (change := topic.change) and change.beyond_chance:
            entries = topic.trajectory.entries
            middle, way = (
                entries[len(entries) // 2].date,
                "higher" if change.difference > 0 else "lower",
            )
            size = f"was {abs(change.difference):.2f} {way} from {long_date(middle)} than before"
            turns.append((middle, [*start, f"{size}, but no one date stands out as the turn."]))
    return [(day.year, sentence) for day, sentence in sorted(turns, key=lambda turn: turn[0])]


def _held_back(story: Story) -> list[Sentence]:
    rules, notes = story.disclosure, []
    if not rules.is_guarded:
        return []
    small = f"fewer than {rules.min_group} people"
    if rules.pooled and story.groups:
        notes.append(f"Groups with answers from {small} are pooled.")
    elif rules.pooled:
        notes.append(f"No groups are shown, since that would single out {small}.")
    if rules.unquoted:
        least = max(rules.min_group, LEAST_QUOTED)
        notes.append(f"A quotation names no group where that would point to under {least} people.")
    notes.append("Entries are shuffled, and have no name, row number or time of day.")
    if story.span and not story.has_days:
        notes.append(f"Their dates are given by the {rules.grain}.")
    return [[" ".join(notes)]]


def _counted(count: int, kind: str, rest: str) -> Sentence:
    link = Link(counted(count, "entry", "entries"), {"only": kind})
    return [link, f" {'is' if count == 1 else 'are'} {rest}"]


def _groups(story: Story) -> list[Sentence]:
    """Only a difference that is more than chance is told, or the smallest groups would lead."""
    if not story.differences:
        return []
    by = f"By {story.by}"
    if _answering_groups(story) > MOST_COMPARED:
        by += f", among the {MOST_COMPARED} largest groups"
    sure, dividing = sure_ones(story.differences), _dividing_topics(story)
    if not (sure or dividing):
        where = ", in mood or on any topic" if story.topics else ""
        return [[f"{by}, no two groups differ by more than chance{where}."]]
    told: list[tuple[float, Sentence]] = []
    if sure:
        many = f"{len(sure):,} differences in mood are more than chance. The widest: "
        start = many if sure[1:] else "one difference in mood is more than chance: "
        told.append((abs(sure[0].difference), [f"{by}, {start}", *_gap(story, sure[0]), "."]))
    if dividing:
        topic, *others = dividing
        widest = sure_ones(story.topic_differences[topic])[0]
        sentence: Sentence = [f"{by}, the largest difference on a topic is on "]
        sentence += [_topic_link(story, topic), ": ", *_gap(story, widest, topic=topic), "."]
        if others:
            names = listed([[_topic_link(story, number)] for number in others])
            sentence += [" Groups also differ on ", *names, "."]
        told.append((abs(widest.difference), sentence))
    return [sentence for _, sentence in sorted(told, key=lambda pair: -pair[0])]


def _answering_groups(story: Story) -> int:
    return sum(bool(group.collection) for group in story.groups)


def _dividing_topics(story: Story) -> list[int]:
    sure = {
        n: found for n, each in enumerate(story.topic_differences) if (found := sure_ones(each))
    }
    return sorted(sure, key=lambda topic: -abs(sure[topic][0].difference))


def _on_topic(story: Story, topic: int) -> Sentence:
    sure = sure_ones(story.topic_differences[topic])
    gaps = [_gap(story, each, topic=topic) for each in sure[:MOST_NAMED]]
    if more := len(sure) - len(gaps):
        gaps.append([f"{more:,} more {'pair differs' if more == 1 else 'pairs differ'}"])
    return ["On ", _topic_link(story, topic), ", ", *listed(gaps), "."]


def _topic_link(story: Story, number: int) -> Link:
    return Link(story.topics[number].name, {"topic": number})


def _group_link(story: Story, number: int, **query: int) -> str | Link:
    group = story.groups[number]
    if group.is_quoted:
        return Link(group.name, {"group": number, **query})
    return f"\u2068{group.name}\u2069"  # so that a right-to-left name reorders no figures


def _gap(story: Story, found: Difference, **query: int) -> Sentence:
    return gap(found, partial(_group_link, story, **query))


def _asked(story: Story, number: int) -> Sentence:
    topic = story.topics[number]
    if topic.valence is None:
        return [f"No entry speaks of “{topic.name}”."]
    sentence: Sentence = [
        "The feeling about ",
        _topic_link(story, number),
        f" was {signed(topic.valence)}, in {counted(len(topic.mentions), 'entry', 'entries')}.",
    ]
    if shifts := topic.trajectory.shifts:
        turn = findings.largest_turn(shifts, story.disclosure.grain, topic=number)
        sentence += [" It ", *turn, "."]
    return sentence


def _commonest(story: Story) -> Sentence:
    named: list[Sentence] = [
        ["“", Link(point.text, {"point": number}), f"” ({voices(point)})"]
        for number, point in enumerate(story.points)
        if point.is_complaint
    ]
    return ["In their words: ", *listed(named[:MOST_NAMED]), "."] if named else []
