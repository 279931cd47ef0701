"""Run the benchmarks that are named, or all: `make bench BENCH='readers features'`."""

import pkgutil
import subprocess
import sys

import benchmarks

HELPERS = ("__main__", "measure")

known = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name not in HELPERS]
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
failed = [
    name
    for name in sys.argv[1:] or known
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
]
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
