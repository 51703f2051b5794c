"""Language codes, and which of them a model reads. Quick to import."""

import json
import re
from collections.abc import Iterable
from functools import cache

from kernle_nlp.core.errors import InvalidInput
from kernle_nlp.resources import MULTILINGUAL_DIR

ENGLISH = "en"
UNDETERMINED = "und"  # of a text without words

_ISO_639_1 = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da
    de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz
    ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln
    lo lt lu lv mg mh mi mk ml mn mr ms mt my na nd ne ng nl no nr nv ny oc oj om or os pa pi pl ps
    pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl
    tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu""".split()
)
# Written varieties that go by their wider language's code.
WIDER_CODES = {"nb": "no", "nn": "no", "yue": "zh", "wuu": "zh", "ary": "ar", "arz": "ar"}
# The identifier can't tell these from a neighbour in a line or two, and the encoder knows both.
_READ_WITH = {"ms": "id", "gl": "pt", "sk": "cs", "mk": "bg", "af": "nl", "ca": "es"}
_READ_WITH |= {"bs": "hr", "sr": "hr"}


def checked_language(code: str | None) -> str | None:
    """A user's code in our spelling: "pt-BR" is "pt". None leaves it to be identified."""
    if code is None:
        return None
    plain = re.split("[-_]", str(code).strip().lower())[0]
    if (plain := WIDER_CODES.get(plain, plain)) not in _ISO_639_1:
        raise InvalidInput(
            f"{code!r} is not a language's code", "give a two-letter ISO 639 code, such as en or de"
        )
    return plain


def with_relatives(languages: Iterable[str]) -> frozenset[str]:
    """All that a model trained on these languages counts as reading."""
    own = {WIDER_CODES.get(language, language) for language in languages}
    return frozenset(own | {code for code, near in _READ_WITH.items() if near in own})


def passes_for_english(language: str | None) -> bool:
    """A text without words, or one whose language was never recorded, goes with the English."""
    return language in (None, ENGLISH, UNDETERMINED)


def is_read(language: str | None) -> bool:
    """Whether a shipped model reads it."""
    return passes_for_english(language) or language in _multilingual()


@cache
def _multilingual() -> frozenset[str]:
    path = MULTILINGUAL_DIR / "manifest.json"
    return with_relatives(json.loads(path.read_bytes())["languages"] if path.exists() else ())
