"""The manifest's list of all that a model learnt from or is measured on, with credits."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kernle_nlp.training.download import Source, sha256
from kernle_nlp.training.readers.examples import EXAMPLES
from kernle_nlp.training.readers.labels import TEXTS, label_files
from kernle_nlp.training.recipe import Recipe
from kernle_nlp.training.rows import Corpora

LABELS_TITLE = "Our labels of topics, on the texts above"
_EVALUATED_ON = "brighter diaries emobank lemotif dynasent mams newsmtsc cebab".split()
# Beside others of the list, these lend texts to our labels of topics.
_WITH_TOPICS = "tsa-md dstc11_reviews positive_frames ewt fiction_barbellion".split()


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
    ours.append((["real", "codebook", "doubts", "codes"], label_files(), LABELS_TITLE))
    own = [
        entry(parts, files, title=title, credit="model-labelled", licence="MIT")
        for parts, files, title in ours
    ]
    named = {*_EVALUATED_ON, *_WITH_TOPICS}
    return [
        *(found for name, found in public.items() if found["rows"] or name in named),
        *(found | {"model_labelled": found["rows"]} for found in own if found["rows"]),
    ]
