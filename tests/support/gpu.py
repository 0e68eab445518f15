"""A stand-in for a GPU, on a machine with none.

    with stand_in_gpu("mps") as gpu:
        ...

Inside, torch sees that device. A tensor on it is a real CPU tensor whose storage is marked, so loops learn as usual.
Each call of torch is refused where a GPU would refuse it: for mixing devices, for numpy(), for a generator of the
CPU's, and on MPS for float64. The device has its own random numbers. Nothing inside a backward pass is looked at.
"""

import re
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from support import mixed_devices

KINDS = ["cuda", "mps"]
RANDOM = re.compile(r"rand(n|int|perm|om_)?(_like)?$|.*(normal|uniform|bernoulli|dropout|multinomial|exponential)")
ONLY_ABOUT_DEVICES = {"_parse_to", "_has_compatible_shallow_copy_type", "device", "__set__"}
TOO_OLD = "CUDA error: no kernel image is available for execution on the device"
BUSY = "CUDA error: CUDA-capable device(s) is/are busy or unavailable"


def real_gpus():
    """Parameters for a test that needs the real thing."""
    seen = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [pytest.param(kind, marks=pytest.mark.skipif(not seen[kind], reason=f"needs {kind}")) for kind in KINDS]


def is_on_gpu(tensor):
    return tensor.layout == torch.strided and hasattr(tensor.untyped_storage(), "is_on_the_stand_in")


def tensors_in(value):
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return []


class StandInGPU(TorchFunctionMode):
    """`calls` counts what has run on it, by name. With a `fault`, every sum fails with those words."""

    def __init__(self, kind, fault=None, free_bytes=float("inf")):
        super().__init__()
        self.device = torch.device(kind, 0)
        self.fault = fault
        self.free_bytes = free_bytes
        self.calls = Counter()
        self.generator = torch.Generator()
        self.generator.seed()
        self._allowed = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = function.__name__
        if name in ONLY_ABOUT_DEVICES:
            return function(*args, **kwargs)
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._to(name, *args, **kwargs)

        tensors = tensors_in([args, list(kwargs.values())])
        places = [is_on_gpu(tensor) for tensor in tensors]
        if kwargs.get("device") is not None:
            return self._create(function, args, kwargs)
        if not any(places) or (name in ("tensor", "as_tensor") and not isinstance(args[0], Tensor)):
            return function(*args, **kwargs)
        if name in ("numpy", "__array__") and not kwargs.get("force"):
            raise TypeError(f"can't convert {self.device} device type tensor to numpy. Use Tensor.cpu() first.")
        if not all(places):
            self._require_allowed(function, args, kwargs, tensors)
        result = self._run(function, args, kwargs)
        on_cpu = {tensor.untyped_storage() for tensor, place in zip(tensors, places, strict=True) if not place}
        for tensor in tensors_in(result):
            if tensor.untyped_storage() not in on_cpu:  # as after cpu_tensor.copy_(gpu_tensor)
                self._place(tensor)
        return result

    def _attribute(self, getter, tensor):
        value = getter(tensor)
        if not is_on_gpu(tensor):
            return value
        kind = self.device.type
        facts = {"device": self.device, "is_cpu": False, "is_cuda": kind == "cuda", "is_mps": kind == "mps"}
        if isinstance(value, Tensor):  # such as .grad
            return self._place(value)
        return facts.get(getattr(getter.__self__, "__name__", None), value)

    def _to(self, name, tensor, *args, **kwargs):
        dtype = None
        if name in ("cpu", "cuda"):
            to_gpu = self._is_mine(name)
        elif args and isinstance(args[0], Tensor):
            to_gpu = is_on_gpu(args[0])
            dtype = args[0].dtype
        else:
            device, dtype, *_ = torch._C._nn._parse_to(*args, **{key: kwargs[key] for key in kwargs if key != "copy"})
            to_gpu = is_on_gpu(tensor) if device is None else self._is_mine(device)
        copies = to_gpu != is_on_gpu(tensor) or kwargs.get("copy", False)
        layout = kwargs.get("memory_format", torch.preserve_format)
        moved = tensor.to(dtype or tensor.dtype, copy=copies, memory_format=layout)
        return self._place(moved) if to_gpu else moved

    def _create(self, function, args, kwargs):
        """A call with device=, such as torch.zeros."""
        to_gpu = self._is_mine(kwargs["device"])
        if to_gpu:
            kwargs["device"] = "cpu"
        made = self._run(function, args, kwargs) if to_gpu else function(*args, **kwargs)
        if function.__name__ in ("as_tensor", "asarray") and is_on_gpu(made) != to_gpu:
            made = made.clone()  # it may share its memory with what it was given
        return self._place(made) if to_gpu else made

    def _is_mine(self, device):
        kind = torch.device(device).type
        if kind in KINDS and kind != self.device.type:
            raise AssertionError(f"Torch not compiled with {kind.upper()} enabled")
        return kind == self.device.type

    def _require_allowed(self, function, args, kwargs, tensors):
        call = (function, *[(is_on_gpu(tensor), tensor.ndim, tensor.dtype) for tensor in tensors])
        if call not in self._allowed or function.__name__ == "__setitem__":  # there, it depends on the kind of index
            mixed_devices.require_allowed(function, args, kwargs, is_on_gpu)
            self._allowed.add(call)

    def _run(self, function, args, kwargs):
        name = function.__name__
        if self.fault and name != "empty":  # memory can be had from a GPU that can run nothing
            raise RuntimeError(f"{self.fault}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
        if kwargs.get("generator") is not None:
            raise RuntimeError(f"Expected a '{self.device.type}' device type for generator but found 'cpu'")
        self.calls[name] += 1
        if not RANDOM.match(name):
            return function(*args, **kwargs)
        cpu_state = torch.get_rng_state()
        torch.set_rng_state(self.generator.get_state())
        try:
            return function(*args, **kwargs)
        finally:
            self.generator.set_state(torch.get_rng_state())
            torch.set_rng_state(cpu_state)

    def _place(self, tensor):
        if self.device.type == "mps" and tensor.dtype == torch.float64:
            raise TypeError("Cannot convert a MPS Tensor to float64 dtype")
        if tensor.layout != torch.strided:
            raise NotImplementedError("the stand-in has no sparse tensors")
        if tensor.nbytes > self.free_bytes:
            raise RuntimeError(f"{self.device.type.upper()} out of memory. Tried to allocate {tensor.nbytes} bytes.")
        tensor.untyped_storage().is_on_the_stand_in = True
        return tensor


@contextmanager
def stand_in_gpu(kind, **troubles):
    gpu = StandInGPU(kind, **troubles)
    replacements = {
        "torch.cuda.is_available": lambda: kind == "cuda",
        "torch.cuda.is_initialized": lambda: kind == "cuda",
        "torch.cuda.get_device_name": lambda device=None: "Stand-in",
        "torch.backends.mps.is_available": lambda: kind == "mps",
        f"torch.{kind}.empty_cache": lambda: None,
        f"torch.{kind}.synchronize": lambda device=None: None,
        f"torch.{kind}.manual_seed": gpu.generator.manual_seed,
        f"torch.{kind}.get_rng_state": lambda device=None: gpu.generator.get_state(),
        f"torch.{kind}.set_rng_state": lambda state, device=None: gpu.generator.set_state(state),
    }
    if kind == "cuda":
        replacements["torch.cuda.manual_seed_all"] = gpu.generator.manual_seed
    torch.optim.Adam([torch.zeros(1)])  # it imports much more of torch, which must not remember the stand-in
    with ExitStack() as stack:
        for name, replacement in replacements.items():
            stack.enter_context(patch(name, replacement))
        with gpu:
            yield gpu
