"""The stand-in refuses what a GPU refuses, and allows what it allows. With a real GPU, the same tables are put to it."""

import copy

import numpy as np
import pytest
import torch
from support.gpu import KINDS, real_gpus, stand_in_gpu

REFUSED = [
    "there + here",
    "there.sum() + here",
    "there.add_(here)",
    "here.sum().add_(there.sum())",
    "(there * 2).view(1, 3).T.detach() - here",
    "copy.deepcopy(there) + here",
    "there.cpu() + there",
    "torch.zeros_like(there) + here",
    "there.new_ones(3) + here",
    "torch.tensor([there[0], there[1], there[2]]) + there",
    "torch.where(here > 0, there, there)",
    "torch.cat([there, here])",
    "torch.stack([there.sum(), here.sum()])",
    "torch._foreach_add_([there], [here])",
    "here[rows.to(device)]",
    "there.gather(0, rows)",
    "there.index_select(0, rows)",
    "there[rows] = here[:2]",
    "layer(here)",
    "copy.deepcopy(layer)(here)",
    "torch.nn.Linear(3, 1)(there)",
    "torch.nn.Embedding(3, 1).to(device)(rows)",
    "layer(there).backward(); layer.weight.grad + here",
    "there.numpy()",
    "np.asarray(there)",
    "torch.rand(3, device=device, generator=torch.Generator())",
    "torch.multinomial(there, 1, generator=torch.Generator())",
]
ALLOWED = [
    "there + here.sum()",
    "there[rows] + there[rows.to(device)]",
    "there[here > 0] + there",
    "there[:2] = here[:2]",
    "here[0] = there[0]",
    "there.copy_(here) + there",
    "here.copy_(there).numpy()",
    "here.to(device); here.numpy()",
    "torch.as_tensor(here, device=device) + there; here.numpy()",
    "here.to(there) + here.type_as(there)",
    "there.cpu().numpy(), there.numpy(force=True), there.tolist(), there[0].item()",
    "layer.load_state_dict(torch.nn.Linear(3, 1).state_dict()); layer(there)",
    "layer.cpu()(here)",
    "layer(there).backward(); torch.optim.Adam(layer.parameters()).step()",
    "layer(there).backward(); torch.optim.AdamW(layer.parameters(), fused=True).step()",
    "assert there.device.type == device and not there.is_cpu and here.is_cpu",
]
FLOAT64 = [
    "there.double()",
    "torch.from_numpy(np.ones(3)).to(device)",
    "torch.tensor(np.ones(3), device=device)",
    "there.to(torch.float64)",
]


def run(code, device):
    names = {"torch": torch, "np": np, "copy": copy, "device": device, "rows": torch.tensor([0, 2])}
    tensors = {"here": torch.ones(3), "there": torch.ones(3, device=device), "layer": torch.nn.Linear(3, 1).to(device)}
    exec(code, names | tensors)


def is_refused(code, device):
    try:
        run(code, device)
    except (RuntimeError, TypeError):
        return True
    return False


def assert_the_tables_hold(device):
    for code in ALLOWED + (FLOAT64 if device == "cuda" else []):
        run(code, device)
    assert not [code for code in REFUSED + (FLOAT64 if device == "mps" else []) if not is_refused(code, device)]


@pytest.mark.parametrize("kind", KINDS)
def test_the_stand_in_refuses_planted_faults_and_nothing_else(kind):
    with stand_in_gpu(kind):
        assert_the_tables_hold(kind)


@pytest.mark.parametrize("kind", real_gpus())
def test_a_real_gpu_agrees_with_the_stand_in(kind):
    assert_the_tables_hold(kind)


def test_the_cpu_alone_shows_none_of_the_faults():
    for code in REFUSED + FLOAT64:
        run(code, "cpu")


@pytest.mark.parametrize("kind", KINDS)
def test_it_has_random_numbers_of_its_own(kind):
    with stand_in_gpu(kind):
        torch.manual_seed(0)
        first = torch.rand(3, device=kind)
        torch.default_generator.manual_seed(0)
        assert not torch.equal(torch.rand(3, device=kind), first)
        torch.manual_seed(0)
        assert torch.equal(torch.rand(3, device=kind), first)
