"""Importing the package, and Ctrl-C in the middle of it."""

import pickle
import subprocess
import sys

import pytest

import knights

CTRL_C_AT_IMPORT = """
import signal, sys

class Finder:
    def find_spec(name, path, target=None):
        if name == {module!r}:
            sys.meta_path.remove(Finder)
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("as a compiled module would report it") from None

sys.meta_path.insert(0, Finder)
"""
LAUNCHERS = {
    "script": "from knights._cli import main; sys.exit(main())",
    "module": "import runpy; runpy.run_module('knights', run_name='__main__')",
}


def python(code, *arguments, stdin=None):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=120)


@pytest.mark.parametrize(
    ("module", "launcher"),
    [("numpy", "module"), ("knights._model.layout", "script"), ("knightcore", "script")],
)
def test_ctrl_c_while_the_command_starts(module, launcher):
    code = CTRL_C_AT_IMPORT.format(module=module) + LAUNCHERS[launcher]
    done = python(code, "count", "5", "--start", "a1")
    assert (done.returncode, done.stderr.strip()) == (130, b"knights: interrupted")


def test_ctrl_c_while_the_core_loads_does_not_choose_the_fallback(monkeypatch):
    monkeypatch.delenv("KNIGHTS_BACKEND", raising=False)
    code = (
        "import knights\ntry: knights.backend()\nexcept KeyboardInterrupt: print(knights.backend())"
    )
    assert python(CTRL_C_AT_IMPORT.format(module="knightcore") + code).stdout.split() == [
        b"compiled"
    ]


def test_only_the_lazy_loader_is_imported_before_the_command_can_catch_ctrl_c():
    code = "import sys, ast, lazy_loader; old = {*sys.modules}; import knights._cli; "
    code += "print(*{*sys.modules} - old)"
    assert sorted(python(code).stdout.split()) == [b"knights", b"knights._cli"]


@pytest.mark.parametrize("handler", ["signal.default_int_handler", "signal.SIG_IGN", "print"])
def test_a_program_keeps_its_handler(handler):
    code = f"""
import signal
signal.signal(signal.SIGINT, {handler})
from knights import *
count_tours(5)
assert signal.getsignal(signal.SIGINT) is {handler}
"""
    assert python(code).returncode == 0


def test_dir_and_help_show_every_public_name_before_its_first_use():
    code = "import knights, pydoc; print(*dir(knights)); print(pydoc.plaintext.document(knights))"
    listed, text = python(code).stdout.decode(errors="replace").split("\n", 1)
    public = {*knights.__all__} - {"__version__"}
    assert {name for name in listed.split() if not name.startswith("_")} == public
    assert all(f"{name}(" in text for name in public - {"graphs"})
    assert "__getattr__" not in text


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="knights attribute Knight"):
        _ = knights.Knight


def test_a_pickle_loads_before_any_name_is_used():
    saved = pickle.dumps([knights.Board(5), knights.find_tour(5), knights.Search(5, "a1")])
    code = "import pickle, sys; print(len(pickle.load(sys.stdin.buffer)))"
    assert python(code, stdin=saved).stdout.split() == [b"3"]
