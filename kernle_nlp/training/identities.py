"""Change who a training text is about and keep its labels, so that identity teaches nothing."""

import random
import re

_GENDER_PAIRS = [
    pair.split("/")
    for pair in """he/she himself/herself man/woman men/women boy/girl boys/girls guy/lady
    brother/sister brothers/sisters son/daughter sons/daughters father/mother dad/mom uncle/aunt
    husband/wife boyfriend/girlfriend nephew/niece grandfather/grandmother grandpa/grandma
    male/female""".split()
]
_OTHER_GENDER = {pair[side]: pair[1 - side] for pair in _GENDER_PAIRS for side in (0, 1)}
_OTHER_GENDER |= {"him": "her", "his": "her", "her": "his", "hers": "his", "mum": "dad"}
# "Her" is an object, not an owner, where no noun can follow.
_HER_AS_OBJECT = re.compile(
    r"\s*(?:[^\w\s]|$)|\s+(?:a|an|the|to|and|but|that|for|in|on|at|up|out|with|so|about|i)\b", re.I
)
_NATIONALITIES = """afghan american arab australian brazilian british canadian chinese colombian
cuban dutch egyptian ethiopian filipino french german greek haitian indian indonesian iranian iraqi
irish israeli italian japanese kenyan korean mexican nigerian pakistani palestinian russian saudi
somali spanish swedish syrian turkish ukrainian vietnamese""".split()
_NAMES = """Aaliyah Abdul Adam Ahmed Aisha Alejandro Ali Amara Amir Ana Andre Anil Anna Arjun Ayumi
Ben Bongani Brad Camila Chen Chidi Chloe Claire Darnell David Deepa DeShawn Diego Dmitri Elena Emma
Eun-ji Farah Giulia Hannah Hassan Hiroshi Ibrahim Imani Ingrid Isabel Ivan Jack James Javier Jin
John Juan Kareem Karen Katie Keisha Kenji Khalid Kofi Latoya Laura Layla Li Luis Malik Maria Mark
Mehmet Mei Michael Miguel Ming Miriam Moshe Muhammad Nadia Natasha Neha Ngozi Nia Omar Pablo Paul
Pierre Rahul Raj Rosa Sakura Samir Sanjay Sarah Sean Shanice Sofia Sven Tariq Thanh Tom Tyrone
Vladimir Xiao Yasmin Yusuf Zainab""".split()
_WORD = re.compile(r"\[NAME\]|[A-Za-z]+")  # GoEmotions hides every name behind that mark


def with_other_identities(text: str, rng: random.Random) -> str:
    name, nationality = rng.choice(_NAMES), rng.choice(_NATIONALITIES)

    def other(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word == "[name]":
            return name
        if word in _NATIONALITIES:
            return nationality.title()
        if word == "her" and _HER_AS_OBJECT.match(text, match.end()):
            return "him"
        return _OTHER_GENDER.get(word, match[0])

    return _WORD.sub(other, text)
