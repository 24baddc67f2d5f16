from dataclasses import dataclass


@dataclass(frozen=True)
class Extraction:
    """How entities and facts are found in text."""

    # A spaCy pipeline for English: an installed package or a folder. "none" does without. Default: en_core_web_sm.
    spacy_model: str = ""
    # Files of further technologies and aliases.
    lexicons: tuple[str, ...] = ()
    # Extractors that are installed but should not run.
    disabled: tuple[str, ...] = ()
