"""Recall across languages, with the shipped embedder and no download."""

import pytest

from kernle_nlp import embedding
from kernle_nlp.detection.detector import shared_detector
from kernle_nlp.resources import MULTILINGUAL_DIR
from kernle_nlp.text.passages import encoded_once

DIARY = {
    "the dentist": "Der Zahnarzt hat heute lange gebohrt, es tat furchtbar weh.",
    "a walk by the sea": "Hoy caminamos por la playa y fue maravilloso.",
    "my cat is ill": "我家的猫生病了，我很担心。",
    "failing an exam": "Я провалил экзамен по математике.",
}
CHORES = ["Paid the electricity bill", "Painted the hallway blue", "Baked sourdough bread"]


@pytest.fixture(autouse=True)
def no_hub(monkeypatch):
    def unreachable():
        raise ConnectionError

    monkeypatch.delenv("KERNLE_EMBEDDER", raising=False)
    monkeypatch.setattr(embedding, "_english", unreachable)


def test_an_english_query_finds_a_memory_in_another_language(k):
    k.add_messages({"role": "user", "content": text} for text in [*DIARY.values(), *CHORES])
    for query, text in DIARY.items():
        hit = k.recall(query)[0]
        assert (hit.text, hit.weak) == (text, False)


def test_a_query_in_another_language_finds_an_english_memory(k):
    for text in CHORES:
        k.note(text)
    assert k.recall("Wann habe ich die Stromrechnung bezahlt?")[0].text == CHORES[0]


def test_an_english_stack_keeps_its_embedder_and_finds_its_one_german_memory(
    k, tiny_embedder_folder, monkeypatch
):
    english = embedding.own_embedder(tiny_embedder_folder)
    monkeypatch.setattr(embedding, "_english", lambda: english)
    for number in range(24):
        k.note(f"{CHORES[number % 3]}, for time number {number}")
    before = k.recall("sourdough bread")[0]
    id = k.note(DIARY["the dentist"])
    assert k.recall("a painful visit to the dentist")[0].id == id
    assert k.recall("sourdough bread")[0].similarity == before.similarity


def test_mood_leaves_out_a_language_that_no_model_reads(k):
    unread = k.note("ዛሬ በጣም ደስ ብሎኛል፣ ከጓደኞቼ ጋር ተገናኘሁ።")
    read = k.note("Heute war ein wunderbarer Tag.")
    hits = k.recall(mood=(0.0, 0.3))
    assert ([hit.id for hit in hits], hits.left_out) == ([read], 1)
    assert k.recall("ከጓደኞቼ")[0].id == unread


def test_a_query_in_plain_english_needs_no_identifier(k, tiny_embedder, monkeypatch):
    k.note("I swam in the lake.")
    monkeypatch.setattr("kernle_nlp.text.language.language_of", None)
    assert k.recall("allotment rota with Ilse")
    with pytest.raises(TypeError):
        k.recall("wann war ich schwimmen")


def test_a_first_query_has_the_same_tokens_without_the_whole_tokenizer():
    text = "Wo ist  der Garten?\u2003ＡＢＣ ﬁne<s>day<mask> 今日は疲れた \U00013000x İstanbul مرحبا"
    whole = shared_detector().model_for("de").pipeline.classifier._words.tokenizer
    assert encoded_once(MULTILINGUAL_DIR / "tokenizer.json", text) == whole.encode(text).ids
