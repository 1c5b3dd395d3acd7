"""Builds each Cython module in src/knightcore against the limited API where there is one.

KNIGHTS_STRICT_BUILD=1 makes a compile error fatal; otherwise it leaves the Python fallback.
KNIGHTS_BOUNDS_CHECKS=1 checks every index in the kernels.
"""

import os
import shlex
import sys
import sysconfig
import zlib
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

STRICT = os.environ.get("KNIGHTS_STRICT_BUILD") == "1"
CHECKED = os.environ.get("KNIGHTS_BOUNDS_CHECKS") == "1"
LIMITED_API = not sysconfig.get_config_var("Py_GIL_DISABLED")  # it needs a build with the GIL
JOBS = min(os.cpu_count() or 1, 8)

KERNELS = Path("src/knightcore")
# Cython's memoryview code, compiled once for all kernels instead of once in each.
RUNTIME = "knightcore._runtime"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "autotestdict": False,
    "show_performance_hints": not CHECKED,
}
# Cython does not notice a change of directives, so each set of them has its own folder.
GENERATED = f"build/cython-{zlib.crc32(repr(DIRECTIVES).encode()):08x}"
COMPILER_VARIABLES = ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS")


def extension(name: str, sources: list[str]) -> Extension:
    flags = ["-O3", "-g0", *shlex.split(os.environ.get("CFLAGS", ""))]  # the last word wins
    return Extension(
        name,
        sources,
        include_dirs=[KERNELS.as_posix()],
        depends=[header.as_posix() for header in KERNELS.rglob("*.h")],
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if LIMITED_API else [],
        extra_compile_args=[] if sys.platform == "win32" else flags,
        py_limited_api=LIMITED_API,
    )


def extensions() -> list[Extension]:
    kernels = [
        extension(".".join(source.with_suffix("").parts[1:]), [source.as_posix()])
        for source in sorted(KERNELS.rglob("*.pyx"))
    ]
    return cythonize(
        [extension(RUNTIME, []), *kernels],
        build_dir=GENERATED,
        include_path=["src"],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=RUNTIME,
        nthreads=JOBS,
    )


class BuildKernels(build_ext):
    """Builds all the kernels or none, in parallel, and leaves no stale binary."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or JOBS
        if self.inplace:  # an editable install would use temporary folders, and reuse nothing
            self.build_lib = self.build_temp = "build/inplace"

    def run(self) -> None:
        self.depend_on_settings()
        in_place = self.inplace
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            if STRICT:
                raise
            self.warn(f"cannot compile the core, so knights will use its Python fallback: {error}")
            self.extensions = []
        self.remove_strays(Path(self.build_lib, "knightcore"))
        if in_place:
            self.remove_strays(KERNELS)

    def depend_on_settings(self) -> None:
        """Make the binaries depend on a file that changes whenever the way to build them does."""
        settings = repr([GENERATED, *map(os.environ.get, COMPILER_VARIABLES)])
        record = Path(self.build_temp, "settings.txt")
        if not record.exists() or record.read_text("utf-8") != settings:
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text(settings, "utf-8")
        for kernel in self.extensions:
            kernel.depends = [*kernel.depends, str(record), "setup.py"]

    def remove_strays(self, folder: Path) -> None:
        """Delete the binaries that are no part of this build."""
        wanted = {folder.parent / self.get_ext_filename(kernel.name) for kernel in self.extensions}
        for path in folder.rglob("*"):
            if path.name.endswith(tuple(EXTENSION_SUFFIXES)) and path not in wanted:
                path.unlink()


if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        packages=find_packages("python") + find_packages("src"),
        ext_modules=extensions(),
        cmdclass={"build_ext": BuildKernels},
        options={"bdist_wheel": {"py_limited_api": "cp311"}} if LIMITED_API else {},
    )
