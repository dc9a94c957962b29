"""An installation serves outside programs, in C and C++, through pkg-config and through CMake."""

import os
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


@pytest.fixture
def cufftmp_flags(prefix):
    """What a cuFFTMp program is compiled with, if the layer was built."""
    if "CUDA_INCLUDE_DIR" not in os.environ:
        pytest.skip("the cuFFTMp layer, as no CUDA toolkit of 12 or later is installed")
    folder = prefix / "include/cufftmp"
    cuda = os.environ["CUDA_INCLUDE_DIR"]
    return ["-isystem", cuda, f"-I{folder}", f"-I{folder}/nvshmem_shim"]


def assert_exports(prefix, library, marker):
    table = succeed("nm", "--dynamic", "--defined-only", library).stdout
    exported = {line.split()[-1] for line in table.splitlines()}
    headers = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
    assert exported == set(re.findall(rf"^{marker} [^(]*\b(tw_\w+)\(", headers, re.M))


def test_exports_exactly_the_declared_functions(prefix, library):
    assert_exports(prefix, library, "TW_API")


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


@pytest.mark.usefixtures("cufftmp_flags")
def test_cufftmp_exports_no_name_of_cufft_and_needs_no_mpi(prefix, library):
    layer = next(library.parent.glob("libcufftMp.so.*"))
    assert_exports(prefix, layer, "TW_MP_API")
    assert not re.search(r"NEEDED +libmpi", succeed("objdump", "-p", layer).stdout)


def test_cufftmp_is_the_only_library_to_link(tmp_path, library, cufftmp_flags, language):
    program, folder = tmp_path / "consumer", library.parent
    flags = [*STRICT, *cufftmp_flags, CONSUMER / "cufftmp.c", f"-L{folder}", "-lcufftMp"]
    succeed(*COMPILERS[language], *flags, "-o", program)
    result = succeed(program, env={"LD_LIBRARY_PATH": f"{folder}:{os.environ['CUDA_LIBRARY_DIR']}"})
    assert re.fullmatch(r"7 .* compiled without <mpi.h>.*\n", result.stdout)


@pytest.mark.parametrize("header", ["nvshmem.h", "nvshmemx.h"])
def test_the_shim_yields_to_nvshmem(tmp_path, cufftmp_flags, header):
    (tmp_path / header).write_text("int real_header;")
    flags = [*STRICT, *cufftmp_flags, f"-I{tmp_path}", "-E", "-P", "-include", header]
    text = succeed("cc", *flags, "-x", "c", os.devnull).stdout
    assert text.strip() == "int real_header;"
