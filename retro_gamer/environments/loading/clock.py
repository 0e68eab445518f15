"""One game's clock, which keeps the time that would pass if a person were playing."""

import random

SOME_DAY = 1_800_000_000
SECONDS_TO_READ = 0.0001  # so that a loop which waits for the clock comes to an end


class Clock:
    """By the real one, a game that lasts a minute would take a million turns of training, and no seed would repeat."""

    def __init__(self) -> None:
        self.start: float | None = None
        self.elapsed = 0.0

    def read(self) -> float:
        if self.start is None:
            self.start = SOME_DAY + random.randrange(10**7)  # for a game that seeds `random` with the time
        self.elapsed += SECONDS_TO_READ
        return self.start + self.elapsed
