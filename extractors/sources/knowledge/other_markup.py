"""Just enough of AsciiDoc and reStructuredText to find headings, fields and links with the Markdown parser."""

import re


def as_markdown(text: str, suffix: str) -> str:
    if suffix in (".adoc", ".asciidoc"):
        text = re.sub(r"(?m)^(=+) ", lambda heading: "#" * len(heading[1]) + " ", text)
        text = re.sub(r"(?:link|xref):([^\s\[]+)\[([^\]]*)\]", r"[\2](\1)", text)
        text = re.sub(r"(?m)^-{4,}$", "```", text)
    elif suffix == ".rst":
        text = re.sub(r"(?m)^([=*#~^-])\1{2,}\n(.+)\n\1{3,}$", r"# \2", text)
        text = re.sub(r"(?m)^(\S.*)\n([*#~^+\"])\2{2,}$", r"## \1", text)
        text = re.sub(r"(?::doc:)?`([^`<]+) <([^`>]+)>`_*", r"[\1](\2)", text)
        text = re.sub(r":doc:`([^`]+)`", r"[\1](\1)", text)
    elif suffix in (".md", ".markdown"):
        # Older renderers took "##Status" for a heading.
        return re.sub(r"(?m)^(#{2,4})(?=[A-Z])", r"\1 ", text)
    else:
        return text
    return re.sub(r"(?m)^:([\w -]+):", r"\1:", text)
