"""Read the corpora, our own examples and a model's labels into rows, and credit each."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from kernle_nlp.core.errors import KernleError
from kernle_nlp.training.download import Source, sha256
from kernle_nlp.training.readers import aspects, english, examples, languages
from kernle_nlp.training.readers.examples import EXAMPLES, TEXTS, label_files, with_labels
from kernle_nlp.training.recipe import Recipe
from kernle_nlp.training.rows import Corpora, Row

_READERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "goemotions": english.goemotions,
    "empathetic": english.empathetic,
    "emobank": english.emobank,
    "vader": english.vader,
    "glasgow": english.glasgow,
    "brighter": languages.brighter,
    "xed": english.xed,
    "diaries": english.diaries,
    "dynasent": english.dynasent,
    "lemotif": english.lemotif,
    "isarcasm": english.isarcasm,
    "reman": english.reman,
    "mams": aspects.mams,
    "tsa-md": aspects.tsa_md,
    "newsmtsc": aspects.newsmtsc,
    "cebab": aspects.cebab,
    "tatoeba": languages.tatoeba,
    "ntrex": languages.ntrex,
    "xed-pairs": languages.subtitles,
    "emoita": languages.emoita,
    "goemotions-ko": languages.goemotions_korean,
    "nusax": languages.nusax,
}

LABELS_TITLE = "Our labels of topics, on the texts above"
_EVALUATED_ON = "brighter diaries emobank lemotif dynasent mams newsmtsc cebab".split()
# Beside others of the list, these lend texts to our labels of topics.
_WITH_TOPICS = "tsa-md banking77 dstc11_reviews positive_frames ewt fiction_barbellion".split()


def read_corpora(folder: Path, texts: Path | None = None) -> Corpora:
    """`texts` is a folder of the unlabelled collections that `data/texts.json` lists."""
    rows: list[Row] = []
    for name, reader in _READERS.items():
        with _reading(folder / name, "add it, or name no folder to download the corpora"):
            rows.extend(reader(folder / name))
    rows += [*english.lexicon(), *examples.plain_facts()]
    rows += [row for own in examples.EXAMPLES for row in own.rows()]
    with _reading(texts or folder, "add it, or name no folder of texts"):
        rows = with_labels(rows, texts)
    return Corpora(rows, english.goemotions_labels(folder / "goemotions"))


@contextmanager
def _reading(folder: Path, if_missing: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise KernleError(f"{error.filename} is missing", if_missing) from error
    except (OSError, ValueError, LookupError, ParseError) as error:
        raise KernleError(f"{folder} is not in its published format ({error!r})") from error


def provenance(
    data: Path, sources: list[Source], corpora: Corpora, recipe: Recipe
) -> list[dict[str, Any]]:
    trained = {corpus for stage in recipe.stages for corpus in stage.passes}

    def entry(parts: Iterable[str], files: list[Path], **credits: str) -> dict[str, Any]:
        rows = corpora.training(trained.intersection(parts))
        return credits | {
            "rows": len(rows),
            "model_labelled": sum(row.judged is not None for row in rows),
            "sha256": {file.name: sha256(file.read_bytes()) for file in files if file.exists()},
        }

    public = {
        source.folder: entry(
            [source.folder + part for part in ("", "-facts", "-english")],
            [data / source.folder / file.name for file in source.files],
            title=source.title,
            credit=source.credit,
            licence=source.licence,
        )
        for source in sources
    }
    public |= {name: entry([name], [], **credits) for name, credits in TEXTS.items()}
    ours = [([own.folder.name], own.files, own.title) for own in EXAMPLES]
    labelled = "real codebook doubts coded post-coded".split()
    ours.append((labelled, label_files(), LABELS_TITLE))
    own = [
        entry(parts, files, title=title, credit="model-labelled", licence="MIT")
        for parts, files, title in ours
    ]
    named = {*_EVALUATED_ON, *_WITH_TOPICS}
    return [
        *(found for name, found in public.items() if found["rows"] or name in named),
        *(found | {"model_labelled": found["rows"]} for found in own if found["rows"]),
    ]
