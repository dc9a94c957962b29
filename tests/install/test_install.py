"""An installation serves outside programs, in C and C++, through pkg-config and through CMake."""

import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, succeed

CONSUMER = Path(__file__).parent / "consumer"
COMPILERS = {"C": ["cc", "-std=c11"], "CXX": ["c++", "-std=c++11", "-x", "c++"]}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation, moved afterwards so that it cannot rely on any absolute path."""
    folder = tmp_path_factory.mktemp("install")
    succeed("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.rglob("libtilewave.so"))


@pytest.fixture(scope="module")
def version(prefix):
    return succeed(prefix / "bin/tilewave", "--version").stdout.split()[1]


@pytest.fixture(params=COMPILERS)
def language(request):
    require(COMPILERS[request.param][0])
    return request.param


def test_exports_exactly_the_declared_functions(prefix, library):
    table = succeed("nm", "--dynamic", "--defined-only", library).stdout
    exported = {line.split()[-1] for line in table.splitlines()}
    headers = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
    assert exported == set(re.findall(r"^TW_API [^(]*\b(tw_\w+)\(", headers, re.M))


def test_library_needs_neither_gpu_nor_mpi(library):
    needed = re.findall(r"NEEDED +(\S+)", succeed("objdump", "-p", library).stdout)
    assert needed
    assert not [name for name in needed if re.search("cuda|nvrtc|cufft|fftw|mpi", name)]


def test_each_header_stands_alone(prefix, language):
    for header in (ROOT / "include/tilewave").glob("*.h"):
        installed = prefix / "include/tilewave" / header.name
        assert installed.exists()
        if header.name != "mpi.h":
            flags = ["-fsyntax-only", f"-I{prefix}/include", "-include", installed]
            succeed(*COMPILERS[language], *STRICT, *flags, CONSUMER / "main.c")


def test_pkg_config(tmp_path, library, version, language):
    require("pkg-config")
    env = {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}
    query = ["pkg-config", "--cflags", "--libs", f"tilewave = {version}"]
    flags = succeed(*query, env=env).stdout.split()
    program = tmp_path / "consumer"
    succeed(*COMPILERS[language], *STRICT, CONSUMER / "main.c", *flags, "-o", program)
    result = succeed(program, env={"LD_LIBRARY_PATH": str(library.parent)})
    assert result.stdout == f"{version}: 4 2\n"


def test_cmake_package(tmp_path, prefix, version, language):
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DLANGUAGE={language}", f"-DVERSION={version}"]
    succeed("cmake", "-S", CONSUMER, "-B", tmp_path, *settings)
    succeed("cmake", "--build", tmp_path)
    assert succeed(tmp_path / "consumer").stdout == f"{version}: 4 2\n"
