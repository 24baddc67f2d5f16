"""The section that `everwhen init` writes into an instruction file."""

import re

BEGIN, END = "<!-- everwhen:begin -->", "<!-- everwhen:end -->"
MARKED = re.compile(rf"(?P<gap>(?:\r?\n){{0,2}})^{BEGIN}.*?^{END}(?P<end>\r?\n|)", re.DOTALL | re.MULTILINE)


def without_own_section(text: str) -> str:
    """Our instructions are not the project's knowledge, and every brief would repeat them."""
    # Past the last end, each beginning would be searched from in vain.
    last = text.rfind(f"\n{END}")
    stop = last + len(f"\n{END}\r\n") if last >= 0 else 0
    return MARKED.sub(r"\g<gap>", text[:stop]) + text[stop:]
