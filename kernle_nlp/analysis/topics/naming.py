"""Names that a topic might have: whole phrases for the things, and the people, in some texts."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from kernle_nlp.core.entry import Entry
from kernle_nlp.detection.manifest import NAMES_FILE
from kernle_nlp.resources import DATA_DIR, MODEL_DIR
from kernle_nlp.text.language_codes import ENGLISH
from kernle_nlp.text.lexicon import vader
from kernle_nlp.text.sentences import Span
from kernle_nlp.text.words import (
    MARKS,
    UNSPACED,
    lowered,
    stems,
    stop_words,
    topic_parts,
    topic_words,
    words_in_order,
)

_TOKEN = re.compile(rf"(?:[^\W_]|[{MARKS}])+(?:[-&](?:[^\W_]|[{MARKS}])+)*|\S|\n")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DEGREE = re.compile(r"\b(?:feels?|feeling|felt|am|i['’]?m|very|so|too|quite|bit|nothing) $", re.I)
_BEING = re.compile(r"\b(?:is|are|was|were|be|been|not|really|pretty) $", re.I)
_ENDS_PHRASE = re.compile(r"(?! (?!(?:and|but|today|after|from|about|at|in|with|here)\b)\w)")
_HE_OR_SHE = re.compile(r"\b(?:s?he|him|his|her)\b", re.I)
_MOST_WORDS, _MOST_CHARACTERS_UNSPACED = 4, 6
_MOST_COMPARED = 300
_FIXED_PHRASE = 0.7  # of a word's uses lie in it
_NEAR = 60  # characters
_CLEAR_FEELING, _STRONG_FEELING = 1, 1.5  # on VADER's scale of -4 to 4
_FELT_SHARE = 0.4  # of a list's items, for it to be a list of feelings
_MOST_AS_A_PLACE = 0.25  # of a person's name's uses
_WORDS_SHOWN, _QUOTATIONS_READ = 4, 2000


class Word(NamedTuple):
    text: str
    start: int
    end: int
    opens: bool  # a sentence, so its capital says nothing


@dataclass
class Candidate:
    """`entries` has those that name it: with 1 as a thing, or with a half as a part of one."""

    entries: dict[int, float] = field(default_factory=dict)
    spellings: Counter[str] = field(default_factory=Counter)
    is_guess: bool = True  # it was only ever pieced together around a thing

    @property
    def weight(self) -> float:
        return sum(self.entries.values())

    @property
    def name(self) -> str:
        return max(sorted(self.spellings), key=lambda spelling: self.spellings[spelling])

    def add(self, entry: int, spelling: str, weight: float = 1, opens: bool = False) -> None:
        self.entries[entry] = max(weight, self.entries.get(entry, 0))
        if opens and not any(map(str.isupper, spelling[1:])):
            self.spellings[lowered(spelling)] += 1
        else:
            self.spellings[spelling] += 3


def things_named(entries: Sequence[Entry], things: Sequence[list[Span]]) -> list[Candidate]:
    """The most often named first. `things` has what each entry has feelings about."""
    found = defaultdict[str, Candidate](Candidate)
    for number, (entry, spans) in enumerate(zip(entries, things, strict=True)):
        for span in spans:
            if _is_feeling(entry.text, span):
                continue
            for words, weight in _phrases(entry, span):
                candidate = found[_key(words.text, entry.language)]
                candidate.add(number, words.text, weight or 1, words.opens)
                candidate.is_guess &= not weight
        for label in entry.labels:
            if content_of(name := " ".join(words_in_order(label)), entry.language):
                found[key := _key(name, entry.language)].add(number, name)
                found[key].is_guess = False
    ranked = sorted(found, key=lambda key: (-found[key].weight, key))[:_MOST_COMPARED]
    fixed = [
        (part, whole)
        for part in ranked
        for whole in ranked
        if _is_part(part, whole)
        and len(found[whole].entries) >= max(2, _FIXED_PHRASE * len(found[part].entries))
    ]
    parts, wholes = {part for part, _ in fixed}, {whole for _, whole in fixed}
    return [found[k] for k in ranked if k not in parts and (k in wholes or not found[k].is_guess)]


def people_named(
    entries: Sequence[Entry], things: Sequence[list[Span]], is_of_many: bool
) -> list[Candidate]:
    """By a word like "sister", or by a name that is no place's and that somebody has felt about.

    Among many writers, "my boss" is no one person, and most names are those of products.
    """
    found = defaultdict[str, Candidate](Candidate)
    as_place, in_small, felt = Counter[str](), Counter[str](), set[str]()
    for number, (entry, spans) in enumerate(zip(entries, things, strict=True)):
        words, language = _words(entry.text, 0, len(entry.text)), entry.language
        in_small.update(word.text for word in words if word.text.islower())
        for before, word in _people_and_places(entry.text, words, language):
            key = lowered(word.text)
            is_kin = key in listed("person", language)
            own = f"my {key}" if is_kin and before == "my" else word.text
            found[key].add(number, own)
            is_plain = is_given_name(word.text) and key not in listed("name", None)
            is_doubtful = (word.opens and not is_plain) or key in listed("vague", language)
            found[key].is_guess &= not is_kin and is_doubtful
            as_place[key] += not is_kin and before in listed("place", language)
            if is_kin or any(start < word.end and word.start < end for start, end in spans):
                felt.add(key)
    kin = {word for entry in entries for word in listed("person", entry.language) & found.keys()}

    def is_person(key: str) -> bool:
        uses = found[key].spellings.total() / 3
        is_name = max(as_place[key], in_small[key]) <= _MOST_AS_A_PLACE * uses
        if is_of_many:
            texts = [entries[number].text for number in found[key].entries]
            is_human = key.split()[0].rstrip(".") in _given_names() | listed("title", None)
            is_name &= is_human or 3 * sum(map(bool, map(_HE_OR_SHE.search, texts))) >= len(texts)
        return (
            key in felt and not found[key].is_guess and (not is_of_many if key in kin else is_name)
        )

    return [found[k] for k in sorted(filter(is_person, found), key=lambda k: (-found[k].weight, k))]


def is_given_name(topic: str) -> bool:
    """Written with its capital, since "mark" and "bill" are things."""
    return topic.istitle() and lowered(topic) in _given_names()


def content_of(text: str, language: str | None) -> list[str]:
    """The words that say what it is about, and more than that it is good or bad."""
    return [word for word in topic_words(text, language) if word not in listed("vague", language)]


def telling_words(name: str, quoted: Sequence[tuple[str, str | None]]) -> list[str]:
    """The commonest words of a topic's quotations, given with their languages."""
    times = Counter(word for each in quoted[:_QUOTATIONS_READ] for word in content_of(*each))
    language = quoted[0][1] if quoted else None
    taken, found = set(stems(words_in_order(name), language)), list[str]()
    for word in sorted(times, key=lambda word: (-times[word], word)):
        if times[word] < 2 or len(found) == _WORDS_SHOWN:
            break
        if (stem := stems([word], language)[0]) not in taken:
            taken.add(stem)
            found.append(word)
    return found


@cache
def _given_names() -> frozenset[str]:
    known = json.loads((MODEL_DIR / NAMES_FILE).read_bytes())["names"].split()
    return listed("name", None).union(known) - listed("person", None)


@cache
def listed(kind: str, language: str | None) -> frozenset[str]:
    lines = (DATA_DIR / "topic-words.txt").read_text(encoding="utf-8").splitlines()
    heads = [ENGLISH, kind], [language, kind]
    return frozenset(
        word for line in map(str.split, lines) if line[:2] in heads for word in line[2:]
    )


def _is_feeling(text: str, thing: Span) -> bool:
    """As "sore" is in "I feel sore" and in "tired, sore, sad", and "special" after "nothing"."""
    before, after = text[max(0, thing[0] - _NEAR) : thing[0]], text[thing[1] : thing[1] + _NEAR]
    if not _ENDS_PHRASE.match(after):
        return False
    word, ratings = lowered(text[slice(*thing)]), vader().lexicon
    if " " not in word and (_DEGREE.search(before) or (word in ratings and _BEING.search(before))):
        return True
    items = [item.strip(" .!") for item in re.split(r"[,;\n]", lowered(f"{before}{word}{after}"))]
    felt = sum(abs(ratings.get(item, 0)) >= _CLEAR_FEELING for item in items)
    return word in items and len(items) > 2 and felt >= max(2, _FELT_SHARE * len(items))


def _phrases(entry: Entry, thing: Span) -> Iterator[tuple[Word, float]]:
    """A thing's own name, its parts, and, with no weight, longer names that it may be a part of."""
    text, language = entry.text, entry.language
    if _UNSPACED.search(whole := text[slice(*thing)]):
        parts = content_of(whole, language)
        is_bare = parts and whole.startswith(parts[0]) and whole.endswith(parts[-1])
        if is_bare and len(whole) <= _MOST_CHARACTERS_UNSPACED:
            yield Word(whole, *thing, False), 1
        yield from ((Word(part, *thing, False), 1 if len(parts) == 1 else 0.5) for part in parts)
        return
    near = _words(text, max(0, thing[0] - _NEAR), thing[1] + _NEAR)
    inside = [n for n, word in enumerate(near) if word.start < thing[1] and thing[0] < word.end]
    named = {
        n
        for n, word in enumerate(near)
        if _names_something(word.text, language)
        and (n in inside[-1:] or abs(vader().lexicon.get(lowered(word.text), 0)) < _STRONG_FEELING)
    }
    own, joints = sorted(named.intersection(inside)), listed("joint", language)
    for first in sorted(named):
        for last in range(first, min(first + _MOST_WORDS, len(near))):
            if last not in named:
                if lowered(near[last].text) in joints:
                    continue
                break
            words = near[first : last + 1]
            phrase = " ".join(text[words[0].start : words[-1].end].split())
            if first == last and phrase.isalpha() and not phrase.isupper():
                [bare] = topic_parts(lowered(phrase), language)
                phrase = phrase[: len(bare)]  # without a Korean particle
            found = Word(phrase, words[0].start, words[-1].end, words[0].opens)
            is_joined = any(lowered(word.text) in joints for word in words)
            if first in own and last in own:
                yield found, 1 if [first, last] == [own[0], own[-1]] else 0.5
            elif (first in own or last in own) and (is_joined or phrase.istitle()):
                yield found, 0


def _people_and_places(
    text: str, words: list[Word], language: str | None
) -> Iterator[tuple[str, Word]]:
    """Each word for a person and each run of capitalised words, with the word before it."""
    titles, kin, at = listed("title", language), listed("person", language), 0
    if _UNSPACED.search(text):
        for each in filter(_UNSPACED.match, kin):
            yield from (("", Word(each, *m.span(), False)) for m in re.finditer(each, text))
    while at < len(words):
        before, first = lowered(words[at - 1].text) if at else "", at
        while at < len(words) and words[at].text.istitle():
            word = lowered(words[at].text)
            if word in titles or (len(word) == 1 and at > first and word != "i"):
                at += 1 + (text[words[at].end : words[at].end + 1] == ".")
            elif _names_something(words[at].text, language) and word not in kin:
                at += 1
                if words[first].opens and at == first + 1:  # as in "Rang Ilse"
                    break
            else:
                break
        last = at - 1
        while last >= first and not _names_something(words[last].text, language):
            last -= 1
        if last >= first:
            start, end = words[first].start, words[last].end
            opens = words[first].opens and first == last
            yield before, Word(" ".join(text[start:end].split()), start, end, opens)
        if at == first:
            is_anothers = before in ("his", "her", "their", "your", "s", "a", "the", "whose")
            bare = (*topic_parts(lowered(words[at].text), language), lowered(words[at].text))[0]
            if bare in kin and not is_anothers:
                yield before, words[at]._replace(text=words[at].text[: len(bare)])
            at += 1


def _words(text: str, start: int, end: int) -> list[Word]:
    """Marks are among them."""
    found, opens = [], not start
    for token in _TOKEN.finditer(text, start, end):
        found.append(Word(token[0], *token.span(), opens))
        opens = token[0] in '.!?:\n"“' or (opens and not token[0][0].isalnum())
    return found


@lru_cache(1 << 16)
def _names_something(word: str, language: str | None) -> bool:
    plain = lowered(word)
    if plain in listed("vague", language) or plain in listed("title", language):
        return False
    is_initials = len(word) == 2 and word.isalpha() and word.isupper()  # as "HR" is
    if is_initials:
        return plain not in stop_words(language)
    return word[0].isalnum() and len(topic_parts(plain, language)) == 1


def _key(phrase: str, language: str | None) -> str:
    return " ".join(stems(words_in_order(phrase), language))


def _is_part(part: str, whole: str) -> bool:
    if part == whole or part not in whole:
        return False
    return bool(_UNSPACED.match(part)) or f" {part} " in f" {whole} "
