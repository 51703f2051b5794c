"""Reference outputs: what a model said where it was made, to check it on other machines."""

import json
from pathlib import Path

from kernle_nlp.detection.detector import Detector

_TEXTS = (
    "The choir sounded glorious tonight and I came home glowing.",
    "Her chair is still by the window and I can't bear to move it.",
    "The depot opens at six on weekdays.",
    "WHO PARKED ACROSS MY DRIVE AGAIN?!!",
    "heavy-eyed, sluggish, spent",
    "An unhurried bath, then a chapter in bed.",
    "Stop the daemon and purge its stale locks.",
    "The biopsy result comes on Monday and my stomach is in knots.",
    "I wasn't upset about it, just puzzled.",
    "Oh marvellous, the boiler has packed in as well.",
    "we got the allotment 🎉🎉",
    "Glad to have the job, sorry to leave this street.",
    " ".join(f"Crate {number} went to the annexe." for number in range(30)) + " I felt so proud.",
)
_OTHER_LANGUAGES = (
    "Der Chor klang heute Abend herrlich, ich bin ganz beseelt heimgegangen.",
    "Su silla sigue junto a la ventana y no soporto moverla.",
    "Le dépôt ouvre à six heures en semaine.",
    "Кто опять перегородил мой выезд?!",
    "周一出检查结果，我紧张得睡不着。",
    "ゆっくりお風呂に入って、穏やかな夜でした。",
    "أنا فخورة جدا بابنتي اليوم.",
)


def write_reference(folder: Path, multilingual: bool) -> None:
    detector, outputs = Detector(folder), {}
    for text in (*_TEXTS, *(_OTHER_LANGUAGES if multilingual else ())):
        emotion = detector.detect(text)
        tags = {tag: emotion.scores[tag] for tag in emotion.tags}
        outputs[text] = {"valence": emotion.valence, "arousal": emotion.arousal} | tags
    content = json.dumps(outputs, indent=1, ensure_ascii=False) + "\n"
    (folder / "reference.json").write_text(content, encoding="utf-8")
