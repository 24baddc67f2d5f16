"""The `rule` of an extracted fact that has no triple, and how the text of an accepted proposal is framed."""

import re

# The judge found that the sentence lasts.
LASTING = "lasting"
# The user accepted an agent's proposal, or confirmed its finding.
ACCEPTED, CONFIRMED = "accepted", "confirmed"
# An agreement may quote the prompt that led to it, and a reply that amended it.
AGREEMENT = re.compile(r"\A(?:Chosen|Agreed)(?P<question> for “.*”)?: ", re.DOTALL)
WITH_ANSWER = " The answer was “"
