"""Whether torch would allow a call that is given tensors from both the CPU and a GPU. Its fake tensors decide."""

import re

import torch
from torch import Tensor
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.utils._pytree import tree_map_only

MIXED = "Expected all tensors to be on the same device"
FAKE_GPU = torch.device("lazy:0")  # a CPU build cannot index a fake CUDA or MPS tensor, and "meta" has laxer rules
INDEXING = {"__getitem__", "__setitem__"}
# Fake tensors let these through in cases where a GPU does not.
NEVER_MIXED = re.compile(r"cat|stack|embedding|_fused_.*|_foreach_(?!copy).*")


def require_allowed(function, args, kwargs, is_on_gpu):
    name = function.__name__
    if NEVER_MIXED.fullmatch(name) or (name in INDEXING and _indexes_cpu_from_gpu(args, is_on_gpu)):
        raise RuntimeError(f"{MIXED}, in {name}")
    mode = FakeTensorMode()

    def fake(tensor):
        empty = torch.empty(tensor.shape, dtype=tensor.dtype, device="meta")
        return FakeTensor(mode, empty, FAKE_GPU if is_on_gpu(tensor) else torch.device("cpu"))

    fake_args, fake_kwargs = tree_map_only(Tensor, fake, (args, kwargs))
    try:
        with mode:
            function(*fake_args, **fake_kwargs)
    except RuntimeError as error:
        if "device" in str(error):  # otherwise it wanted the numbers, which the real call will have
            raise RuntimeError(f"{MIXED}, in {name}: {error}") from None


def _indexes_cpu_from_gpu(args, is_on_gpu):
    """A GPU's tensor may have an index on the CPU, but not the other way round. One whole number may be anywhere."""
    indexed, index = args[:2]
    parts = index if isinstance(index, tuple) else (index,)
    return not is_on_gpu(indexed) and any(isinstance(part, Tensor) and part.ndim and is_on_gpu(part) for part in parts)
