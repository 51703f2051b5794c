"""Turn :sob: into the emoji that the writer saw."""

import re
from functools import lru_cache

_SHORTCODE = re.compile(r"(?<!\d):([a-z0-9_+-]{1,60}):")


def with_emoji(text: str) -> str:
    """A workspace's own emoji keep their names."""
    return _SHORTCODE.sub(lambda found: _emoji(found[1]), text) if ":" in text else text


@lru_cache(4096)
def _emoji(name: str) -> str:
    if name.startswith("skin-tone-"):
        return ""
    import emoji  # slow to import

    for spelling in (name, name.replace("-", "_"), f"{name}_face"):
        if (found := emoji.emojize(f":{spelling}:", language="alias")) != f":{spelling}:":
            return found
    return f":{name}:"
