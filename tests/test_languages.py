import csv
import random
import subprocess
import sys
import unicodedata

import pytest
from conftest import kernle

from kernle_nlp import Detector, KernleWarning, aspects, detect, detect_many
from kernle_nlp.detection.detector import shared_detector
from kernle_nlp.sklearn import EmotionTransformer
from kernle_nlp.text.cleaning import clean
from kernle_nlp.text.language import language_of
from kernle_nlp.text.passages import split_passages
from kernle_nlp.text.sentences import split_sentences

SAD = {
    "es": "Estoy destrozada, ha sido un día horrible.",
    "pt": "Estou muito triste, não aguento mais.",
    "fr": "Je suis tellement triste depuis qu'il est parti.",
    "de": "Ich bin so traurig und fühle mich allein.",
    "it": "Sono molto triste, è stata una giornata orribile.",
    "nl": "Ik ben zo verdrietig, het was een vreselijke dag.",
    "pl": "Jest mi bardzo smutno, to był okropny dzień.",
    "ru": "Сегодня мне очень грустно и плохо.",
    "uk": "Мені дуже сумно, це був жахливий день.",
    "tr": "Çok üzgünüm, berbat bir gündü.",
    "ar": "أنا حزين جدا، كان يوما سيئا.",
    "hi": "मैं बहुत दुखी हूँ, आज का दिन बहुत बुरा था।",
    "id": "Aku sedih banget, hari ini sangat buruk.",
    "zh": "我很难过，今天太糟糕了。",
    "ja": "今日はとても悲しいです。",
    "ko": "오늘 너무 슬프고 힘들어요.",
}
UNREAD = {"sw": "Leo nimefurahi sana kwa sababu nimekutana na rafiki.", "ta": "நான் சோகமாக இருக்கிறேன்."}


def identified(text):
    return language_of(clean(text))


def test_each_language_is_identified_however_it_is_typed():
    for code, text in (SAD | UNREAD).items():
        retyped = (
            text,
            unicodedata.normalize("NFD", text),
            f"@bob {text} 😭😭 http://a.b/the",
            text * 40,
        )
        assert {identified(each) for each in retyped} == {code}, text
    assert identified("今天的meeting太累了") == "zh"
    assert identified("aaj meeting bahut lambi thi yaar") == "hi"


def test_a_word_or_two_are_not_taken_for_a_rare_language():
    assert identified("schlecht") == "de"
    assert identified("ахахах ору") in ("ru", "uk", "bg")
    assert identified("খুশি") == "bn"


@pytest.mark.parametrize(
    "text",
    [
        *[
            "so sad",
            "groggy, listless",
            "ugh",
            "lol omg",
            "😭",
            "Café time",
            "nooooo whyyyy",
            "5/10",
            "N/A",
        ],
        *[
            r"no idea ¯\_(ツ)_/¯",
            "We flew to 東京 and loved it",
            "The jalapeño quesadilla was awful",
        ],
    ],
)
def test_short_or_colourful_english_is_english(text):
    assert identified(text) == "en"


def test_the_shared_cases_are_identified(shared):
    with (shared / "cases/languages.csv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file))
    assert [identified(case["text"]) for case in cases] == [case["language"] for case in cases]


def test_under_two_in_a_hundred_go_to_the_wrong_model(shared):
    def lines(path):
        return path.read_text(encoding="utf-8").splitlines()

    english = [line.split("\t")[0] for line in lines(shared / "corpora/goemotions/test.tsv")]
    files = [path for path in (shared / "corpora/tatoeba").iterdir() if path.suffix != ".eng"]
    others = [line for path in files for line in lines(path)[::25]]
    assert sum(identified(text) not in ("en", "und") for text in english) < 0.02 * len(english)
    assert sum(identified(text) == "en" for text in others) < 0.02 * len(others)


def test_a_language_that_no_model_reads_is_marked():
    for code, text in UNREAD.items():
        emotion = detect(text)
        assert (emotion.language, emotion.understood) == (code, False)
        assert emotion.confidence <= 0.2
    assert "not read" in emotion._repr_html_()
    assert "Language: ta (not read" in kernle("emotion", "detect", text)
    with pytest.warns(KernleWarning, match="language of 1 of the texts"):
        EmotionTransformer().transform([text, "Lovely day"])


def test_a_given_language_overrides():
    assert detect(SAD["de"], language="EN-gb").language == "en"
    assert not detect("Lovely day", language="sw").understood
    assert kernle("emotion", "detect", "Gut", "--language", "de", "--json")["language"] == "de"
    with pytest.raises(ValueError, match="'german' is not a language's code"):
        detect_many([], language="german")


def test_a_named_model_reads_every_text():
    detector = Detector("english")
    emotion = detector.detect(SAD["de"])
    assert (emotion.language, emotion.understood) == ("de", False)
    assert emotion.valence == detect(SAD["de"], language="en").valence


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("zh", ["今天很好。", "明天呢？", "不知道！"]),
        ("ja", ["疲れた。", "もう寝る。"]),
        ("hi", ["मैं खुश हूँ। ", "तुम कैसे हो?"]),
        ("ar", ["كيف حالك؟ ", "أنا بخير."]),
        ("de", ["Am 3. Mai kam z. B. Dr. Weber. ", "Es war schön."]),
    ],
)
def test_sentences_end_as_their_script_ends_them(language, sentences):
    assert split_sentences("".join(sentences), language) == sentences


def test_passages_lose_nothing_in_any_script():
    rng, classifier = random.Random(0), shared_detector().model_for("de").pipeline.classifier
    for code, text in (SAD | UNREAD | {"th": "วันนี้ฉันเศร้ามาก"}).items():
        long = clean("".join(text[rng.randrange(5) :] + rng.choice(["", " "]) for _ in range(25)))
        passages = split_passages(long, classifier, code, keep_repeats=True)
        assert max(len(passage.ids) for passage in passages) <= classifier.max_tokens
        assert "".join(p.text for p in passages).replace(" ", "") == long.replace(" ", "")


def test_cleaning_suits_scripts_without_spaces():
    assert clean("看https://t.co/x1太棒了😊。") == "看 太棒了 :smiling face with smiling eyes: 。"
    assert clean("See https://ja.wikipedia.org/wiki/東京 today") == "See today"
    assert clean(unicodedata.normalize("NFD", "슬퍼요 がっかり") + " ｶﾞ") == "슬퍼요 がっかり ガ"
    assert clean("نمی\u200cخواهم") == "نمی\u200cخواهم"


def test_sixteen_languages_are_read():
    for code, emotion in zip(SAD, detect_many(SAD.values()), strict=True):
        assert (emotion.language, emotion.understood) == (code, True)
        assert emotion.valence < -0.2, code


def test_the_shared_cases_get_their_valence(shared):
    ranges = {"negative": (-1, -0.1), "neutral": (-0.25, 0.25), "positive": (0.1, 1)}
    with (shared / "cases/languages.csv").open(encoding="utf-8") as file:
        for case in csv.DictReader(file):
            low, high = ranges[case["valence"]]
            assert low <= detect(case["text"]).valence <= high, case


def test_any_mix_gives_each_text_its_own_result():
    texts = [*SAD.values(), *UNREAD.values(), "Lovely day", "Awful night", "", "www.a.com"] * 2
    random.Random(0).shuffle(texts)
    assert list(detect_many(texts)) == [detect(text) if text else None for text in texts]


def test_vader_is_kept_off_other_languages():
    assert shared_detector().explain("Die Kinder sind da, es war schön.").valence_from["vader"] == 0


def test_english_loads_neither_the_identifier_nor_the_other_model():
    program = (
        "import sys, kernle_nlp; detector = kernle_nlp.Detector();"
        "list(detector.detect_many(['Nothing', 'I am excited but nervous about the deadline']));"
        "list(detector.detect_many(['Good day', 'Bad job']));"
        "assert 'py3langid' not in sys.modules and detector._multilingual is None"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_threads_share_one_identifier_that_writes_no_file():
    script = (
        "import tempfile; tempfile.tempdir = 'nowhere';"
        "from concurrent.futures import ThreadPoolExecutor;"
        "from kernle_nlp.text import language;"
        "texts = ['Das Wetter ist heute wirklich wunderbar'] * 4;"
        "assert set(ThreadPoolExecutor(4).map(language.language_of, texts)) == {'de'};"
        "assert language._load_identifier.cache_info().misses == 1"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_capitals_read_as_small_letters():
    for language, text in SAD.items():
        if text.upper() != text and language != "tr":  # where Python's upper() merges two letters
            assert detect(text.upper()).valence < -0.25, language
            assert detect(text.upper(), language) == detect(text.lower(), language)
    [room] = aspects("İYİ, ABER DAS ZIMMER WAR SCHMUTZIG", terms=["Zimmer"], language="de")
    assert (room.text, room.valence < 0) == ("ZIMMER", True)
