"""Where the programs under test are. ctest sets the variables."""
import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WTRACE_BUILD", SOURCE / "build"))
TEST_BIN = BUILD / "test-bin"
SANITIZED = bool(os.environ.get("WTRACE_SANITIZE"))

READER = BUILD / "bin/wtrace"
TRACER = BUILD / "bin/wtrace-bpf"
ENGINE = BUILD / "bin/wtrace-engine"
RENDERER = BUILD / "bin/wtrace-renderer"
