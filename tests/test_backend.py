import subprocess
import sys

import pytest

import knights

ONE_KERNEL_MISSING = """
import sys
sys.modules["knightcore.sweep.gather"] = None
import knights
print(knights.backend(), knights.count_tours(5), knights.count_tours((3, 10), method="sweep"))
knights.count_tours(5, backend="compiled")
"""


def test_the_environment_overrides_auto(monkeypatch):
    monkeypatch.delenv("KNIGHTS_BACKEND", raising=False)
    assert knights.backend() == "compiled"
    monkeypatch.setenv("KNIGHTS_BACKEND", "python")
    assert knights.backend() == "python"
    monkeypatch.setenv("KNIGHTS_BACKEND", "rust")
    with pytest.raises(knights.InputError, match="KNIGHTS_BACKEND must be one of"):
        knights.backend()


def test_a_missing_kernel_gives_the_fallback_and_one_warning():
    command = [sys.executable, "-W", "always::RuntimeWarning", "-c", ONE_KERNEL_MISSING]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.stdout == "python 1728 6096\n"
    assert run.stderr.count("so the Python fallback is in use") == 1
    assert "missing (it was not compiled)" in run.stderr
    assert "InputError: the compiled back end was asked for, but it is missing" in run.stderr
