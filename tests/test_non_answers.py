from pathlib import Path

import pytest

from kernle_nlp.text.non_answers import is_non_answer

DECLINING = """N/A|n.a.|-| |...|???|No comment.|NO COMMENTS, THANKS|I don’t know|dont know sorry
Nothing to add at this time|none|Keine Angabe|WEISS NICHT|R.A.S.|Rien à signaler|no se|Não sei
Без комментариев|特にありません。|暂时没有意见|딱히 없습니다|ไม่มีครับ|لا أعرف|कुछ नहीं|HAYIR"""
ANSWERS = """Nothing, it's perfect|Nothing works|No parking|I don't know why I stay
Thanks|Sorry|👍|:(
No 😡|10/10|Nana|fine|No complaints|Nada funciona|没有人帮我|Rien ne marche|I have more to say"""


@pytest.mark.parametrize(("texts", "declines"), [(DECLINING, True), (ANSWERS, False)])
def test_only_what_declines_to_answer_is_a_non_answer(texts, declines):
    assert [t for t in texts.replace("\n", "|").split("|") if is_non_answer(t) != declines] == []


def test_a_summary_and_a_collection_count_the_same_rows(k):
    Path("survey.csv").write_text("comment\nN/A\nNo comment\nThe pay is far too low.\n")
    k.import_file("survey.csv")

    def counted():
        return k.get_emotional_summary()["episode_count"], len(k.collection())

    assert counted() == (1, 1)
    k.edit(next(m.id for m in k.memories() if m.text == "N/A"), valence=0.5)
    assert counted() == (2, 2)
