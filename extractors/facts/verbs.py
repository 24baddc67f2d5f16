"""The verbs that link something to a tool, by what they say of it."""

from .wording import word_set

STORING = word_set("store keep live save persist hold")
# These say no more than that the object does its usual job.
NEUTRAL = STORING | word_set(
    """use run do handle manage build power serve go host deploy track send generate provide sign hash check ship
    back base implement make drive route process render style provision define schedule collect report monitor
    encrypt execute enforce compile publish deliver forward index queue orchestrate authenticate happen sit be
    draw stick standardise standardize come"""
)
# With these the job is in the subject: "linting is done with", "payments go through".
LIGHT = word_set("do handle go power provide drive")
# Jobs that one tool does for a given subject. Something may well be built, tested or monitored with several.
DONE_BY_ONE = LIGHT | word_set(
    """manage serve generate render resize parse sign hash encrypt compile schedule transcode compress send bundle
    format provision serialize serialise minify host track translate encode package orchestrate draw"""
)
INSTRUMENT = ("with", "by", "via", "through", "using")
# Saying "now" with these adds an object and replaces none.
ADDITIVE = word_set(
    """support depend need require import call accept include talk read write allow connect rely integrate consume
    expose provide maintain wrap extend emit export fetch pull push query subscribe load contain review post notify
    upload produce"""
)
VERBS = (
    NEUTRAL
    | ADDITIVE
    | word_set("target return listen own parse cache log lint format bundle validate install pin speak point")
)
# These tell of an event, and not of how things are.
EPISODES = word_set(
    "break block cause fail fix confuse affect reject kill move migrate switch replace remove change update"
)
