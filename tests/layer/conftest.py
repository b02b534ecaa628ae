import os
import subprocess

import pytest

from support.paths import BUILD, SOURCE


@pytest.fixture(scope="session", autouse=True)
def display(tmp_path_factory):
    """An X server of our own, and a driver cache that is not the user's."""
    command = "Xvfb -displayfd 1 -screen 0 640x640x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
                patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("driver-cache")))
                patch.delenv("WTRACE_VULKAN", raising=False)
                yield
        finally:
            server.terminate()


@pytest.fixture
def enabled():
    """The environment of a user who has enabled the layer."""
    others = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return {"WTRACE_VULKAN": 1, "XDG_DATA_DIRS": f"{BUILD}/share:{others}"}


@pytest.fixture
def validated():
    """The loader names its layers on standard error, and validation prints on standard output."""
    return {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer",
            "VK_LAYER_SETTINGS_PATH": SOURCE / "tests/renderer/vk_layer_settings.txt"}
