"""Choose where the network runs, and set torch up for training."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import ModuleType

import torch
from torch import Tensor

from retro_gamer._support.errors import RetroGamerError

CPU = torch.device("cpu")
WIDE_BATCH = 2048
TRAINING_GIGABYTES = 1.25  # the most that the replay buffer keeps on a GPU, and room to work
MAKE_ROOM = "Shut down the other kernels and programs that use the GPU."


def accelerators() -> list[str]:
    """Those that torch sees. It may not be able to use them."""
    return [name for name, backend in [("cuda", torch.cuda), ("mps", torch.backends.mps)] if backend.is_available()]


def why_unusable(name: str, gigabytes: float = 0) -> str | None:
    """Try a GPU out. torch also sees one that is too old for it, or full, or that another program has to itself."""
    try:
        square = torch.ones(1, 1, 2, 2, device=name)
        torch.nn.functional.conv2d(square @ square, square).item()  # each of the two needs a library of its own
        torch.empty(int(gigabytes * 2**30), dtype=torch.uint8, device=name)
        torch.get_device_module(name).empty_cache()
    except Exception as error:  # its type depends on the fault, and on torch's version
        return _first_sentence(error)
    return None


def _first_sentence(error: Exception) -> str:
    """The rest is advice for people who debug torch."""
    first_line = str(error).strip().partition("\n")[0]
    return first_line.partition(". ")[0].removesuffix(".") or type(error).__name__


def best_device(gigabytes: float = TRAINING_GIGABYTES) -> tuple[torch.device, str]:
    """A GPU that works and has that much memory free, or else the CPU. Also, why."""
    found = accelerators()
    if not found:
        return CPU, "torch sees no CUDA or MPS device"
    if problem := why_unusable(found[0], gigabytes):
        return CPU, f"torch sees {found[0]}, but cannot use it: {problem}"
    return torch.device(found[0]), "torch can use this GPU"


def choose_device(asked: str, spatial: bool, batch_size: int) -> tuple[torch.device, str]:
    """The device for a DQN, and why. A GPU is tried only if it is wanted, since starting one takes time and memory."""
    if asked != "auto":
        _require_usable(asked)
        return torch.device(asked), "as asked"
    found = accelerators()
    if found and not spatial and batch_size < WIDE_BATCH:
        return CPU, f"a small MLP's sums take less time than sending them to {found[0]}"
    device, why = best_device()
    if device == CPU:
        return device, why
    return device, "a CNN or a wide batch gives it enough work"


def _require_usable(name: str) -> None:
    if name == "cpu":
        return
    found = accelerators()
    if name not in found:
        raise RetroGamerError(
            f"There is no {name} device.",
            f"torch {torch.__version__} sees {' and '.join(['cpu', *found])}.",
            'Use the device "auto", or see "Getting a GPU kernel" in docs/student.md.',
        )
    if problem := why_unusable(name):
        raise RetroGamerError(
            f"The {name} device cannot be used.",
            f"torch {torch.__version__} sees it, but a small sum on it failed: {problem}.",
            f'{how_to_mend(problem)} Or use the device "auto", which falls back to the CPU.',
        )


def how_to_mend(problem: str) -> str:
    """For what why_unusable said."""
    if "memory" in problem or "ALLOC_FAILED" in problem or "busy" in problem:
        return MAKE_ROOM
    return "Restart the kernel. If it fails again, install a build of torch that suits this GPU, from pytorch.org."


class OwnTorchRandom:
    """Inside `with`, torch draws from this object's streams, on the CPU and on `device`. Outside, torch's are untouched."""

    def __init__(self, seed: int, device: torch.device = CPU) -> None:
        self.states: dict[ModuleType, Tensor] = {torch.random: torch.Generator().manual_seed(seed).get_state()}
        if device.type != "cpu":
            gpu = torch.get_device_module(device)
            outside = gpu.get_rng_state()
            gpu.manual_seed(seed)
            self.states[gpu] = gpu.get_rng_state()
            gpu.set_rng_state(outside)

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *exception: object) -> None:
        self._swap()

    def _swap(self) -> None:
        for module, state in self.states.items():
            self.states[module] = module.get_rng_state()
            module.set_rng_state(state)


def making_tensors_on(device: torch.device) -> AbstractContextManager[object]:
    """Inside `with`, a tensor that names no device is made there. That slows every call, so it is done only if needed."""
    if torch.empty(0).device == device:
        return nullcontext()
    return device


@contextmanager
def explaining_a_full_gpu() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if "out of memory" not in str(error):  # only CUDA has a type of error for it
            raise
        raise RetroGamerError(
            "The GPU ran out of memory.",
            f"torch said: {_first_sentence(error)}.",
            f'{MAKE_ROOM} Or use a smaller replay_size or batch_size, or the device "cpu".',
        ) from error


@contextmanager
def tuned(threads: int) -> Iterator[None]:
    """Adam's averages for idle weights decay into denormal numbers, which a CPU is very slow at: flush them to 0."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    try:
        with torch.enable_grad(), explaining_a_full_gpu():
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
