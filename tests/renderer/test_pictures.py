"""What is drawn, and what the validation layer makes of it."""
import pytest
from PIL import Image, ImageChops

from summary import read_summary
from support.paths import RENDERER, SOURCE
from support.process import run

SIZE = (320, 160)
SCENE = ["--frames", 9, "--new-every", 1, "--width", SIZE[0], "--height", SIZE[1]]


def render(tmp_path, *options):
    path = tmp_path / "picture.png"
    summary = read_summary(run(RENDERER, *SCENE, *options, "--png", path).stdout)
    with Image.open(path) as picture:
        return picture.copy(), summary


def largest_difference(a, b):
    return max(high for _, high in ImageChops.difference(a, b).getextrema())


@pytest.mark.parametrize("seed", [1, 2])
def test_the_two_routes_draw_the_same_picture(tmp_path, seed):
    specialised, off = render(tmp_path, "--seed", seed, "--hybrid", "off")
    general, only = render(tmp_path, "--seed", seed, "--hybrid", "only")
    assert (off.ubershader, only.specialised) == (0, 0)
    assert specialised.size == SIZE
    assert len(set(specialised.getdata())) > 5000
    assert largest_difference(specialised, general) <= 1


def test_the_seed_picks_the_scene_and_the_caches_do_not(tmp_path):
    plain, _ = render(tmp_path, "--hybrid", "off")
    cramped, _ = render(tmp_path, "--hybrid", "on", "--pipelines", 4)
    other, _ = render(tmp_path, "--hybrid", "only", "--seed", 2)
    assert largest_difference(plain, cramped) <= 1
    assert largest_difference(plain, other) > 100


def validate(*options, checks):
    return run(RENDERER, "--width", 64, "--height", 32, *options,
               env={"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer",
                    "VK_LAYER_SETTINGS_PATH": SOURCE / "tests/renderer/vk_layer_settings.txt",
                    "LSAN_OPTIONS": f"suppressions='{SOURCE}/tests/renderer/leaks.txt'",
                    "VK_LAYER_ENABLES": f"VK_VALIDATION_FEATURE_ENABLE_{checks}_EXT"})


@pytest.mark.parametrize("options", ["--frames 40 --new-every 2 --fps 30",
                                     "--frames 12 --new-every 2 --pipelines 5"])
def test_the_validation_layer_is_silent(tmp_path, options):
    done = validate(*options.split(), "--png", tmp_path / "a.png",
                    checks="SYNCHRONIZATION_VALIDATION")
    assert 'Inserted device layer "VK_LAYER_KHRONOS_validation"' in done.stderr
    assert read_summary(done.stdout).speculative > 0  # and nothing else is on standard output


def test_the_validation_layer_would_be_heard():
    """Its optional advice, on small allocations for one, arrives where an error would."""
    assert "Validation" in validate("--frames", 1, "--draws", 1, checks="BEST_PRACTICES").stdout
