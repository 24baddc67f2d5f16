"""Browser libraries. They come through the jar lock, so that pages work offline and none is committed."""

import zipfile

from ...schema.errors import NotFound
from ..home import Home
from .jars import browser_jars, fetch

# Each name's library, and its path there.
ASSETS = {
    "cytoscape.js": ("cytoscape", "dist/cytoscape.min.js"),
    "graphiql.css": ("graphiql", "graphiql.min.css"),
    "graphiql.js": ("graphiql", "graphiql.min.js"),
    "react.js": ("react", "umd/react.production.min.js"),
    "react-dom.js": ("react-dom", "umd/react-dom.production.min.js"),
}


def read_asset(home: Home, name: str) -> bytes:
    """Downloads the library first if the cache lacks it, so call this off the event loop."""
    if name not in ASSETS:
        raise NotFound(f"There is no browser library {name!r}. There are: {', '.join(ASSETS)}.")
    library, member = ASSETS[name]
    jar = next(jar for jar in browser_jars() if jar.artifact == library)
    fetch(home, [jar])
    with zipfile.ZipFile(jar.path(home)) as archive:
        return archive.read(f"META-INF/resources/webjars/{library}/{jar.version}/{member}")
