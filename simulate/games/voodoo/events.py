"""What the log of a watched game can say. Each entry is the event, a seat and two numbers."""

(
    TURN_BEGAN,
    LOST_DIE,
    ROLLED,
    KEPT,
    DREW_CURSE,
    DREW_ARTIFACT,
    DREW_PERMANENT,
    CAST,
    USED,
    WARDED,
    ROBBED,
    BROKE,
    SCORED,
    RESHUFFLED,
) = range(14)
EVENT_WORDS = 4
