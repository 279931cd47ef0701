"""Run the benchmarks that are named, or all: `make bench BENCH='readers features'`."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent

known = sorted(
    [path.parent.name for path in FOLDER.glob("*/__main__.py")]
    + [path.stem for path in FOLDER.glob("[a-z]*.py") if b"__main__" in path.read_bytes()]
)
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
failed = [
    name
    for name in sys.argv[1:] or known
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
]
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
