"""The one typing slip that is safe to read through. Unlike a changed letter, a swap makes no other name."""

_LEAST_LETTERS = 6
_MOST_LETTERS = 30


def with_letters_swapped(word: str) -> list[str]:
    if not (_LEAST_LETTERS <= len(word) <= _MOST_LETTERS and word.isalpha()):
        return []
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
