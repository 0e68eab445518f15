"""Choose where the network runs, and set torch up for training."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from retro_gamer._support.errors import RetroGamerError

WIDE_BATCH = 2048


def accelerators() -> list[str]:
    return [name for name, backend in [("cuda", torch.cuda), ("mps", torch.backends.mps)] if backend.is_available()]


def choose_device(asked: str, spatial: bool, batch_size: int) -> tuple[torch.device, str]:
    """The device, and why."""
    found = accelerators()
    if asked not in ("auto", "cpu", *found):
        raise RetroGamerError(
            f"There is no {asked} device.",
            f"torch {torch.__version__} sees {' and '.join(['cpu', *found])}.",
            'Use the device "auto", or see "Getting a GPU kernel" in docs/student.md.',
        )
    if asked != "auto":
        return torch.device(asked), "as asked"
    if not found:
        return torch.device("cpu"), "torch sees no CUDA or MPS device"
    if spatial or batch_size >= WIDE_BATCH:
        return torch.device(found[0]), "a CNN or a wide batch gives it enough work"
    return torch.device("cpu"), f"a small MLP's sums take less time than sending them to {found[0]}"


class OwnTorchRandom:
    """Inside `with`, torch draws from this object's stream on the CPU. Outside, torch's is untouched."""

    def __init__(self, seed: int) -> None:
        self.state = torch.Generator().manual_seed(seed).get_state()

    def __enter__(self) -> None:
        self.outside = torch.get_rng_state()
        torch.set_rng_state(self.state)

    def __exit__(self, *exception: object) -> None:
        self.state = torch.get_rng_state()
        torch.set_rng_state(self.outside)


@contextmanager
def tuned(threads: int) -> Iterator[None]:
    """Adam's averages for idle weights decay into denormal numbers, which a CPU is very slow at: flush them to 0."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
