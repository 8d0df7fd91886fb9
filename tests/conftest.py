import pytest
from hypothesis import settings

from inpaint import Remover

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def best():
    return Remover(device="cpu")


@pytest.fixture(scope="session")
def fast(best):
    return best.with_settings(quality="fast")


@pytest.fixture(params=["best", "fast"])
def either(best, request):
    return best.with_settings(quality=request.param)
