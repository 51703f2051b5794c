"""Join what several files gave."""

from dataclasses import replace

from kernle_nlp.formats.entries import Entry, ReadResult


def merged(results: list[ReadResult]) -> ReadResult:
    """Two exports of one chat overlap, and what they share counts once."""
    if len(results) == 1:
        return results[0]
    whole = ReadResult(", ".join(dict.fromkeys(result.format for result in results)))
    by_key: dict[str, Entry] = {}
    for result in results:
        whole.skipped += result.skipped
        whole.warnings += result.warnings
        whole.unreadable += result.unreadable
        whole.shared_keys |= result.shared_keys
        for entry in result.entries:
            key, number = entry.key, 1
            while (other := by_key.get(key)) and _content(other) != _content(entry):
                number += 1
                key = f"{entry.key}:{number}"
            if other:
                whole.skipped["repeats of another file's entries"] += 1
            else:
                by_key[key] = entry if key == entry.key else replace(entry, key=key)
    whole.entries = list(by_key.values())
    return whole


def _content(entry: Entry) -> tuple[str, str | None]:
    return entry.text, entry.speaker
