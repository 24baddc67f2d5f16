"""Each module exports `adjust(backend, view, hits)`, which may change the parts of each hit's score."""
