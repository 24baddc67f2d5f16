"""What stands in for a secret. Hooks import this: keep it light."""

MASK = "[REDACTED]"


def is_placeholder(value: str) -> bool:
    """Whether it only stands for a secret: `$TOKEN`, `<password>`, `{{ key }}`, `***`, or our own mask."""
    value = value.strip("\"'")
    if value.startswith("$"):
        return value[1:2] in "{(" or (value[1:2].isalpha() and value[1:].replace("_", "").replace(":", "").isalnum())
    if value[:1] + value[-1:] in ("<>", "{}", "[]", "%%") or value.startswith(("{{", "%(", "#{", MASK)):
        return True
    return (
        value in ("%s", "%v", "%q", "REDACTED", "redacted")
        or (value.endswith(("-...", "_...")) and len(value) < 16)
        or value.lower().startswith(("your-", "your_"))
        or value.lower().endswith(("-here", "_here"))
        or not value.lower().strip("*x.…•_- ")
    )
