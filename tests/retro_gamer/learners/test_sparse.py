"""The sparse first layer and store agree with plain ones."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from retro_gamer.learners.sparse import FirstLayer
from retro_gamer.learners.stores import SparseStore


@given(st.integers(0, 1000))
def test_the_sparse_first_layer_matches_a_dense_one(seed):
    random = np.random.default_rng(seed)
    rows = (random.normal(size=(6, 300)) * (random.random((6, 300)) < random.choice([0, 0.01, 0.3]))).astype(np.float32)
    store, layer, scale = SparseStore(300, 8, 10**5, dense=False), FirstLayer(300, 5), torch.rand(300)
    torch.nn.init.normal_(layer.weight)
    plain = layer(torch.from_numpy(rows), scale)
    (plain_gradient,) = torch.autograd.grad(plain.sin().sum(), layer.weight)
    layer.skips_zeros = True
    for inputs in (store.get(store.add(rows)), torch.from_numpy(rows)):
        output = layer(inputs, scale)
        (gradient,) = torch.autograd.grad(output.sin().sum(), layer.weight)
        torch.testing.assert_close(output, plain, atol=1e-4, rtol=1e-4)
        torch.testing.assert_close(gradient, plain_gradient, atol=1e-3, rtol=1e-3)


def test_the_sparse_store_forgets_when_its_memory_is_used_up():
    store = SparseStore(10, capacity=100, memory=8 * 25, dense=True)
    for n in range(1, 8):
        store.add(np.full((1, 10), n, np.float32))
    assert store.oldest == 5 and store.get(np.array([5, 6])).tolist() == [[6] * 10, [7] * 10]
