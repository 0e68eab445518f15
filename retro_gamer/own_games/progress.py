"""Show how far a survey has got."""

import sys
from time import monotonic

from tqdm import tqdm

from retro_gamer._support.kernel import browser_attached


class Progress:
    """A bar that fills with the time allowed. Where nobody is watching, a line for each stage."""

    def __init__(self, seconds: float) -> None:
        self.began = monotonic()
        self.seconds = seconds
        is_watched = sys.stdout.isatty() or browser_attached()
        bar_format = "{desc:<22} {bar}| {elapsed}"
        self.bar = tqdm(
            total=1, bar_format=bar_format, leave=False, file=sys.stdout, miniters=0, disable=not is_watched
        )

    def start(self, stage: str) -> None:
        if self.bar.disable:
            print(f"{stage}...", flush=True)
        else:
            self.bar.set_description_str(stage)

    def tick(self) -> None:
        share = min(1.0, (monotonic() - self.began) / self.seconds)
        self.bar.update(share - self.bar.n)

    def close(self) -> None:
        self.bar.close()
