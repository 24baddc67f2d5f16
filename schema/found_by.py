"""The `rule` of an extracted fact that has no triple."""

# The judge found that the sentence lasts.
LASTING = "lasting"
# The user accepted an agent's proposal, or confirmed its finding.
ACCEPTED, CONFIRMED = "accepted", "confirmed"
