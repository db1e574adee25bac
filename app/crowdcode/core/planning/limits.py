"""How large a fixed code may be."""

MAX_ANSWERS_PER_ITEM = 5_000
