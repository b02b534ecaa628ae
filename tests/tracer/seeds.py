#!/usr/bin/python3
"""Writes the corpora that the tracer's fuzz targets start from: FOLDER/elf, go, links and pe."""
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
SMALL = "cc -g -O1 -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro"
PROGRAM = f"{SMALL} {TESTS}/tracer/programs/debugged.c -o program"
SPLIT = "objcopy --only-keep-debug {} program names && objcopy -S --add-gnu-debuglink=names program"
RECIPES = {
    "links/whole": PROGRAM,
    "links/by-id": f"{PROGRAM} && {SPLIT.format('')}",
    "links/by-checksum": f"{PROGRAM} -Wl,--build-id=none && {SPLIT.format('')}",
    "links/compressed": f"{PROGRAM} && {SPLIT.format('--compress-debug-sections=zlib')}",
    "links/dwz": f"{PROGRAM} && cp program twin && dwz -m names -M /names program twin",
    "links/mini": f"{PROGRAM} && {SPLIT.format('')} && xz -0 names && "
                  "objcopy --add-section .gnu_debugdata=names.xz program",
    "elf/probes": f"{SMALL} -g0 -I{TESTS.parent} -I{TESTS.parent}/format "
                  f"{TESTS}/tracer/programs/liar.c -o program",
    "elf/go": f"{PROGRAM} -g0 && objcopy --add-section .gopclntab=table program",
    "go/table": "cp table program",
    "pe/game": "clang --target=x86_64-w64-windows-gnu -fuse-ld=lld -nostdlib -O1 -Wl,-e,start "
               f"-Wl,--export-all-symbols {TESTS}/games/windows_game.c -o program.exe && "
               "mv program.exe program",
}


def go_table() -> bytes:
    """Two functions, as Go 1.20 and later lay them out."""
    names = b"main.main\0main.step\0"
    header = struct.pack("<I3xB8Q", 0xfffffff1, 8, 2, 0, 0x300, 72, 0, 0, 0, 72 + len(names))
    return header + names + struct.pack("<9I", 0, 20, 32, 28, 64, 0, 0, 32, 10)


if len(sys.argv) != 2:
    sys.exit("usage: seeds.py FOLDER")
for name, recipe in RECIPES.items():
    with tempfile.TemporaryDirectory() as work:
        Path(work, "table").write_bytes(go_table())
        subprocess.run(recipe, shell=True, cwd=work, check=True)
        debug, seed = Path(work, "names"), Path(sys.argv[1], name)
        seed.parent.mkdir(parents=True, exist_ok=True)
        seed.write_bytes(Path(work, "program").read_bytes() +
                         (b"<debug file>" + debug.read_bytes() if debug.exists() else b""))
