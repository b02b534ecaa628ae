import os

import pytest

from support.paths import BUILD, SOURCE


@pytest.fixture(scope="session", autouse=True)
def shown(display):
    """Every test here has an X server."""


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
