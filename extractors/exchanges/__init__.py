"""Cutting conversations into exchanges, judging what they bear on, and quoting them. Pure.

A hook that gets no answer from the daemon imports all but `gists`, so those stay light.
"""
