import pytest


@pytest.fixture(scope="session")
def driver_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("driver-cache")


@pytest.fixture(scope="session", autouse=True)
def private_driver_cache(driver_cache):
    """Keeps Mesa out of the user's cache, and lets a file's tests share compiled shaders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(driver_cache))
        yield
