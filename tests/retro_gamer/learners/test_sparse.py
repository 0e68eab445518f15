"""The sparse first layer and store agree with plain ones."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from retro_gamer.learners.sparse import FirstLayer, SparseStore


@given(st.integers(0, 1000))
def test_the_sparse_first_layer_matches_a_dense_one(seed):
    random = np.random.default_rng(seed)
    rows = (random.normal(size=(6, 300)) * (random.random((6, 300)) < random.choice([0, 0.01, 0.3]))).astype(np.float32)
    store, layer, scale = SparseStore(300, 8, 10**5, dense=False), FirstLayer(300, 5), torch.rand(300)
    torch.nn.init.normal_(layer.weight)
    outputs = [layer(x, scale) for x in (store.get(store.add(rows)), torch.from_numpy(rows))]
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=1e-4)
    gradients = [torch.autograd.grad(output.sin().sum(), layer.weight)[0] for output in outputs]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_the_sparse_store_forgets_when_its_memory_is_used_up():
    store = SparseStore(10, capacity=100, memory=8 * 25, dense=True)
    for n in range(1, 8):
        store.add(np.full((1, 10), n, np.float32))
    assert store.oldest == 5 and store.get(np.array([5, 6])).tolist() == [[6] * 10, [7] * 10]
