"""Words: the unit that every model scores, whatever its tokenizer."""

import regex

from eeqa.document import Range

_IDEOGRAPH = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_IDEOGRAPH}\p{{Extended_Pictographic}}]]"
# Soft hyphens and joiners sit inside a word. A zero-width space, like any other space, ends one.
_INSIDE = r"[\p{M}--[\ufe00-\ufe0f\u20e3]]|[\u00ad\u200c\u200d\u2060]+(?=\p{L})"
# Emoji are no words: they would only reach a model as unknown tokens.
_SYMBOL = r"[[\p{P}\p{S}]--[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufffd]]"
_WORD = regex.compile(
    rf"(?V1)[A-Za-z0-9]++(?![^\x00-\x7f])|{_LETTER}(?:{_LETTER}++|{_INSIDE})*+|[{_IDEOGRAPH}]\p{{M}}*|{_SYMBOL}"
)


def word_ranges(text: str, start: int = 0, end: int | None = None) -> list[Range]:
    """Runs of letters and digits, and single ideographs and punctuation marks."""
    return [match.span() for match in _WORD.finditer(text, start, end)]


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)
