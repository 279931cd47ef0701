import subprocess
import sys

import pytest

INTERRUPT_AN_IMPORT = """
import runpy, signal, sys

class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise {error}

sys.meta_path.insert(0, Finder())
runpy.run_module("musfeat", run_name="__main__")
"""


@pytest.mark.parametrize(("module", "error"), [("click", ""), ("numpy", "ImportError")])
def test_ctrl_c_while_a_library_loads_is_one_line(module, error):
    code = INTERRUPT_AN_IMPORT.format(module=module, error=error)
    done = subprocess.run([sys.executable, "-c", code, "features"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "musfeat: interrupted")
