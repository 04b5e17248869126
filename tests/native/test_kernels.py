import os
import shutil
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outplay
from outplay.native import prebuilt
from outplay.native.intrinsics import float_at, high_word, join, low_word, rank_of, scale
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, Struct, Wide, native
from outplay.rules.context import Context


class Sums(Struct):
    flag: bool
    number: float
    wide: Wide
    words: Ints

    @native
    def work(self, a: int, b: int) -> int:
        self.wide = max(-join(a, b), self.wide - 1)
        self.words[0] = high_word(self.wide)
        self.words.at(1)[0] = low_word(self.wide)
        self.words[2] = rank_of(self.number)
        self.number = float_at(-self.words[2])
        self.flag = not self.flag
        return scale(a, 1000)


@native
def is_even(number: int) -> int:
    return 1 if number == 0 else is_odd(number - 1)


@native
def is_odd(number: int) -> int:
    return 0 if number == 0 else is_even(number - 1)


KERNEL = Kernel("a test", Sums.work, is_even)
words = st.integers(-(2**62), 2**62)


@given(words, words, words, st.floats(allow_nan=False), st.booleans())
def test_native_code_and_python_agree(a, b, c, number, flag):
    KERNEL.load()
    first, second = (
        Sums(flag=flag, number=number, wide=join(c, a), words=Ints.array(3)) for _ in range(2)
    )
    assert Context().call(KERNEL[Sums.work], first.address, a, b) == second.work(a, b)
    assert (first.flag, first.number, first.wide) == (second.flag, second.number, second.wide)
    assert first.words.read(3) == second.words.read(3)


def test_mutual_recursion():
    KERNEL.load()
    assert [Context().call(KERNEL[is_even], number) for number in (0, 7, 100)] == [1, 0, 1]


MAIN = """
import sys
from helper import step
from outplay.native.kernel import Kernel
from outplay.native.language import native
from outplay.rules.context import Context

@native
def total(count: int) -> int:
    return 0 if count == 0 else step() + total(count - 1)

kernel = Kernel("a test", total)
kernel.load()
print(Context().call(kernel[total], 10), "numba" in sys.modules)
"""
HELPER = """
from outplay.native.language import native

@native
def step() -> int:
    return {}
"""


def test_a_cached_kernel_needs_no_numba_and_is_never_stale(tmp_path):
    def run(step):
        (tmp_path / "helper.py").write_text(HELPER.format(step))
        environment = os.environ | {"OUTPLAY_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", tmp_path / "main.py"]
        return subprocess.check_output(command, env=environment, text=True).strip()

    (tmp_path / "main.py").write_text(MAIN)
    assert [run(1), run(1), run(2)] == ["10 True", "10 False", "20 True"]


def test_a_prebuilt_kernel_needs_no_numba_and_is_never_stale(tmp_path):
    package = shutil.copytree(Path(outplay.__file__).parent, tmp_path / "outplay")
    folder = package / "native" / prebuilt.FOLDER.name
    folder.mkdir(exist_ok=True)

    def run(script):
        (tmp_path / "main.py").write_text(script)
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        environment = os.environ | {"OUTPLAY_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", tmp_path / "main.py"]
        return subprocess.check_output(command, env=environment, text=True).strip()

    first_time = "from outplay.native.prebuilt import FOLDER\n"
    first_time += "any(FOLDER.iterdir()) or kernel.prebuild(FOLDER)\n"
    script = MAIN.replace("kernel.load()", first_time + "kernel.load()")
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    assert [run(script), run(script)] == ["10 True", "10 False"]
    (tmp_path / "helper.py").write_text(HELPER.format(2))
    assert run(script) == "20 True"
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    with (package / "limits.py").open("a") as file:
        file.write("# Any edit to the package outdates every kernel.\n")
    assert run(script) == "10 True"


def test_prebuilt_code_is_portable_and_is_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(prebuilt, "FOLDER", tmp_path)
    KERNEL.prebuild(tmp_path)
    key, (file,) = KERNEL._source_key(), tmp_path.iterdir()
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    for triple in "arm64-apple-darwin", "x86_64-pc-windows-msvc":
        machine = llvm.Target.from_triple(triple).create_target_machine()
        assert "is_even" in machine.emit_assembly(llvm.parse_assembly(prebuilt.read(key)))

    with monkeypatch.context() as older:
        older.setattr(llvm, "llvm_version_info", (llvm.llvm_version_info[0] - 1, 0, 0))
        assert prebuilt.read(key) is None
    file.write_bytes(file.read_bytes()[:-1])
    assert prebuilt.read(key) is None
    with pytest.raises(ValueError, match="every processor"):
        prebuilt.write(tmp_path, key, 'define void @f() "target-cpu"="znver4" { ret void }')


SCATTERED = """
import ctypes, mmap
from outplay.native import jit

code = jit.build_object('''
@counter = dso_local global i64 0
@squares = internal constant [4 x i64] [i64 0, i64 1, i64 4, i64 9]
define i64 @square(i64 %n) {
  store i64 %n, ptr @counter
  %item = getelementptr i64, ptr @squares, i64 %n
  %value = load i64, ptr %item
  ret i64 %value
}''')
jit.Library(code)
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
size, page = ctypes.c_size_t, mmap.PAGESIZE
flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
start = libc.mmap(None, size(32 << 30), 0, flags, -1, size(0))
while libc.mmap(None, size(page), 0, flags, -1, size(0)) > start:
    pass
# Leave single free pages that lie gigabytes apart, as freed search tables may.
for gigabytes in range(1, 32, 5):
    libc.munmap(ctypes.c_void_p(start + (gigabytes << 30)), size(page))
library = jit.Library(code)
assert library.function("square", 1)(3) == 9
"""


@pytest.mark.posix
def test_code_loads_however_scattered_the_free_addresses_are():
    assert subprocess.run([sys.executable, "-c", SCATTERED]).returncode == 0
