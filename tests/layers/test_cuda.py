"""All our CUDA source compiles, with NVRTC, which needs no GPU."""

import ctypes
import re
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, files

import pytest

from helpers import ROOT
from spacy_classic.layers import cuda

KERNELS = [kernel for kernel in vars(cuda).values() if isinstance(kernel, cuda.Kernel)]
# As cupy's is, this float16 is a class that turns into a float unasked.
TEMPLATE = """
struct float16 {{
    unsigned short bits;
    __device__ operator float() const {{
        float x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
        return x;
    }}
}};
typedef float T;
typedef {half} H;
extern "C" __global__ void {name}({pointers}) {{
    const long long i = blockIdx.x * blockDim.x + threadIdx.x;
    {references}
    {statements}
}}
"""


@pytest.fixture(scope="module")
def nvrtc():
    try:
        paths = [file.locate() for file in files("nvidia-cuda-nvrtc")]
    except PackageNotFoundError:
        pytest.skip("NVRTC is not installed")
    for name in (r"libnvrtc-builtins\.so[.\d]*", r"libnvrtc\.so[.\d]*"):
        library = ctypes.CDLL(next(path for path in paths if re.fullmatch(name, path.name)))
    return library


def compile_kernel(nvrtc, kernel, half):
    """Return the status and the log."""
    names = [f"const {name}".split() for name in kernel.reads.split(",")]
    names += [name.split() for name in kernel.changes.split(",")]
    source = TEMPLATE.format(
        half=half,
        name=kernel.name,
        pointers=", ".join(f"{' '.join(kind)}* _{name}" for *kind, name in names),
        references=" ".join(f"{' '.join(kind)}& {name} = _{name}[i];" for *kind, name in names),
        statements=kernel.statements,
    )
    program, log = ctypes.c_void_p(), ctypes.create_string_buffer(100_000)
    assert not nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), source.encode(), b"k.cu", 0, None, None
    )
    status = nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"-arch=sm_90"))
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return status, log.value.decode()


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
def test_it_compiles(kernel, nvrtc):
    for half in ("float", "float16") if "H " in kernel.reads else ("float",):
        assert compile_kernel(nvrtc, kernel, half) == (0, "")


def test_a_fault_would_show(nvrtc):
    status, log = compile_kernel(nvrtc, replace(cuda.add_bias, statements="bias = y;"), "float")
    assert status
    assert "modifiable" in log


def test_there_is_no_other_cuda_source():
    sources = (ROOT / "spacy_classic").rglob("*.py")
    pattern = r"(Elementwise|Reduction|Raw)(Kernel|Module)"
    assert [file.name for file in sources if re.search(pattern, file.read_text("utf-8"))] == [
        "cuda.py"
    ]
