"""Word errors, without regard to case, accents or punctuation."""

import re
import unicodedata


def words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return ["mister" if word == "mr" else word for word in re.findall(r"\w+", plain)]


def word_errors(expected: str, heard: str) -> int:
    """The fewest words to replace, drop or add to turn one text into the other."""
    heard_words = words(heard)
    costs = list(range(len(heard_words) + 1))
    for row, wanted in enumerate(words(expected), 1):
        above, costs = costs, [row]
        for column, got in enumerate(heard_words):
            costs.append(min(above[column] + (wanted != got), above[column + 1] + 1, costs[-1] + 1))
    return costs[-1]


def word_error_rate(expected: str, heard: str) -> float:
    """Errors for each expected word: 0 is perfect."""
    return word_errors(expected, heard) / len(words(expected))
