"""What `forget` asks of the features that keep records of their own. Each of these may export:

- `LABELS`: the labels of its nodes whose `id` can be given to `forget`. They are deleted and get tombstones.
- `erase(write, doomed)`: called before anything is deleted, to remove whatever it derived from the doomed records.
"""

from ...work import erasing
from . import document_lines, extraction, upkeep

ERASERS = (document_lines, extraction, upkeep, erasing)
