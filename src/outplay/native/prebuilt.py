"""Kernels that come with a wheel, as LLVM bitcode that suits any 64-bit processor.

Numba's part of a build is done by then. What is left is to optimise for the user's processor.
"""

import re
import zlib
from pathlib import Path

import llvmlite.binding as llvm

from outplay.native import cache, jit

FOLDER = Path(__file__).with_name("prebuilt_kernels")

_TARGET_SPECIFIC = re.compile(
    r'@llvm\.(x86|aarch64|arm|ppc|riscv|s390|loongarch)\.[\w.]+|"target-(cpu|features)"| asm '
)


def write(folder: Path, kernel_key: str, ir: str) -> None:
    portable = jit.without_target(ir)
    if found := _TARGET_SPECIFIC.search(portable):
        raise ValueError(f"a kernel that has {found[0]} would not run on every processor")
    key = _key(kernel_key)
    payload = bytes([llvm.llvm_version_info[0]]) + zlib.compress(jit.to_bitcode(portable))
    (folder / key).write_bytes(cache.seal(key, payload))


def read(kernel_key: str) -> str | None:
    """The kernel's IR, unless it is missing, damaged, or built from other source."""
    if not FOLDER.is_dir():
        return None
    payload = cache.read_sealed(FOLDER / _key(kernel_key))
    # LLVM reads the bitcode of its earlier versions, but promises nothing about later ones.
    if payload is None or payload[0] > llvm.llvm_version_info[0]:
        return None
    try:
        return jit.from_bitcode(zlib.decompress(payload[1:]))
    except RuntimeError:
        return None


def _key(kernel_key: str) -> str:
    return cache.portable_key_of(kernel_key, cache.source_key("."))
