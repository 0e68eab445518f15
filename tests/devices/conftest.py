import pytest
from support.gpu import KINDS, real_gpus, stand_in_gpu


@pytest.fixture(params=["stand-in mps", *real_gpus()])
def device(request):
    """Of the two stand-ins, MPS refuses more."""
    if request.param in KINDS:
        yield request.param
        return
    with stand_in_gpu(request.param.removeprefix("stand-in ")) as gpu:
        yield gpu.device.type
