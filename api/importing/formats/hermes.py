from pathlib import Path

from ....extractors.sources import hermes
from ...hosts.adapters.hermes import folders
from ..sessions import transcript_importer


def _places() -> list[Path]:
    folder = Path(folders()[0])
    return [folder / "state.db", *folder.glob("profiles/*/state.db")]


importer = transcript_importer("hermes", "Hermes Agent's state.db", hermes.detect, hermes.read, _places)
