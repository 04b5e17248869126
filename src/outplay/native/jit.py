"""From LLVM IR to object code for this processor, and from object code to addresses."""

import ctypes
import functools
import itertools
import re
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from outplay.native import cache
from outplay.support.locks import LLVM, holding
from outplay.support.systems import system


@functools.cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_host_cpu_name(), features


def _target_machine(level: int = 3) -> Any:
    cpu, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # JITLink keeps an object's code and data in one block. The other linker may put them further
    # apart than the small code model reaches, and then aborts the process.
    reloc, model = ("pic", "small") if system.HAS_JITLINK else ("static", "large")
    return target.create_target_machine(
        cpu=cpu, features=features, opt=level, reloc=reloc, codemodel=model, jit=True
    )


def machine_key() -> str:
    """Part of every cache key: code for one processor must not run on another."""
    return cache.key_of(llvmlite.__version__, llvm.get_process_triple(), *_processor())


def build_object(ir: str, level: int = 3) -> bytes:
    """Optimise a module, at one of LLVM's levels, and return its object code."""
    with holding(LLVM):
        machine = _target_machine(level)
        module = llvm.parse_assembly(ir)
        module.triple = machine.triple
        module.data_layout = str(machine.target_data)
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=level)
        tuning.slp_vectorization = level == 3
        passes = llvm.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
        return bytes(machine.emit_object(module))


def without_target(ir: str) -> str:
    """A module without its target, and without unused helpers, which may be written for one."""
    with holding(LLVM):
        module, passes = llvm.parse_assembly(ir), llvm.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.add_strip_dead_prototype_pass()
        tuning = llvm.create_pipeline_tuning_options(speed_level=0)
        passes.run(module, llvm.create_pass_builder(_target_machine(), tuning))
        return re.sub(r"(?m)^target (triple|datalayout) = .*$", "", str(module))


def to_bitcode(ir: str) -> bytes:
    with holding(LLVM):
        return bytes(llvm.parse_assembly(ir).as_bitcode())


def from_bitcode(bitcode: bytes) -> str:
    with holding(LLVM):
        return str(llvm.parse_bitcode(bitcode))


@functools.cache
def _linker() -> Any:
    return llvm.create_lljit_compiler(_target_machine(), use_jit_link=system.HAS_JITLINK)


class Library:
    """Loaded object code. Its addresses are good for as long as this object lives."""

    _numbers = itertools.count()

    def __init__(self, code: bytes) -> None:
        with holding(LLVM):
            self._code, self._name = code, f"library{next(self._numbers)}"
            builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
            for name, address in system.native_symbols().items():
                builder.import_symbol(name, address)
            self._loaded = builder.link(_linker(), self._name)
            self._found: dict[str, Any] = {}

    def duplicate(self) -> "Library":
        """The same code with global variables of its own."""
        return Library(self._code)

    def address(self, name: str) -> int:
        if name not in self._found:
            with holding(LLVM):
                self._found.setdefault(name, _linker().lookup(self._name, name))
        return int(self._found[name][name])

    def function(self, name: str, arguments: int) -> Any:
        """A callable for a function of 64-bit integers. Calling it releases the GIL."""
        return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (arguments + 1))(self.address(name))


def cached_object(ir: str, level: int = 3) -> bytes:
    """`build_object`, skipped if the cache has the result."""
    key = cache.key_of(machine_key(), cache.source_key("native/jit.py"), str(level), ir)
    code = cache.read(key)
    if code is None:
        code = build_object(ir, level)
        cache.write(key, code)
    return code


def load_ir(ir: str) -> Library:
    return Library(cached_object(ir))
