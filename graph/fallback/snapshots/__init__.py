"""What a feature wants at hand during an outage. Each module exports `snapshot(view)`, which gives a small JSON value.

It is taken again whenever the project has changed, and dropped when anything in the project is forgotten.
"""
