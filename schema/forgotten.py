"""What stands in a text in place of a sentence that was forgotten."""

MARK = "[forgotten]"
