"""From marked Python functions to one self-contained LLVM module."""

from collections.abc import Iterator, Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import compiler, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from outplay.native import numba_types
from outplay.native.language import ROUTINES, Routine, signature_of

_modules: dict[Routine, list[str]] = {}


def module_ir(entries: Sequence[Routine]) -> str:
    """The entries, each as `i64 NAME(context, ...)`, and all that they call, kept internal."""
    with global_compiler_lock:
        numba_types.learn_routines()
        by_symbol = {routine.symbol: routine for routine in ROUTINES.values()}
        module = llvm.parse_assembly("\n".join(map(_entry_ir, entries)))
        while missing := [
            by_symbol[function.name]
            for function in module.functions
            if function.is_declaration and function.name in by_symbol
        ]:
            for routine in missing:
                if routine not in _modules:
                    _modules[routine] = list(_routine_ir(routine))
                for text in _modules[routine]:
                    module.link_in(llvm.parse_assembly(text))
        exported = {entry.function.__qualname__ for entry in entries}
        for value in (*module.functions, *module.global_variables):
            if not value.is_declaration and value.name not in exported:
                value.linkage = "internal"
        return str(module)


def _entry_ir(routine: Routine) -> str:
    """Arguments are integers or pointers. The context is dropped, unless the first asks for it."""
    function = numba_types.declare(cpu_target.target_context, ir.Module(), routine)
    result = function.return_value.type
    arguments = ", ".join(f"{arg.type} %a{i}" for i, arg in enumerate(function.args))
    call = f"call {result} {function.get_reference()}({arguments})"
    body = f"{call}\nret i64 0" if result == ir.VoidType() else f"%r = {call}\nret i64 %r"
    name = routine.function.__qualname__
    if routine.function.__code__.co_varnames[0] != "context":
        arguments = f"ptr %context, {arguments}"
    return f'{function}define i64 @"{name}"({arguments}) {{\n{body}\n}}'


def _routine_ir(routine: Routine) -> Iterator[str]:
    context = cpu_target.target_context
    module = ir.Module()
    function = numba_types.declare(context, module, routine)
    if routine.body is not None:
        names = signature_of(routine.function)[0]
        arguments = ", ".join(f"{a.type} %{n}" for a, n in zip(function.args, names, strict=True))
        head = f"{function.return_value.type} {function.get_reference()}({arguments})"
        yield f"{routine.declarations}\ndefine {head} alwaysinline {{\n{routine.body}\n}}"
        return

    signature = numba_types.numba_signature(routine)
    try:
        compiled = _compile(routine, signature)
    except Exception as error:
        error.add_note(f"This happened while compiling {routine.symbol}")
        raise
    # Numba's own calling convention returns a status and takes pointers for the result and an
    # exception. Its function is inlined into the C function, which leaves none of that.
    builder = ir.IRBuilder(function.append_basic_block())
    callee = context.declare_function(module, compiled.fndesc)
    _, result = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, function.args
    )
    if signature.return_type == types.none:
        builder.ret_void()
    else:
        builder.ret(result)
    function.attributes.add("nounwind")
    if routine.inline:
        function.attributes.add("alwaysinline")
    yield str(module)
    for library in (compiled.library, *compiled.library._linking_libraries):
        yield _shareable(library.get_llvm_str(), compiled.fndesc.llvm_func_name)


def _compile(routine: Routine, signature: Any) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline = True
    flags.nrt = False
    flags.error_model = "numpy"
    return compiler.compile_extra(
        cpu_target.typing_context,
        cpu_target.target_context,
        routine.function,
        signature.args,
        signature.return_type,
        flags,
        {},
    )


def _shareable(text: str, own_name: str) -> str:
    """Several routines may bring the same helper of Numba's."""
    module = llvm.parse_assembly(text)
    for function in module.functions:
        if not function.is_declaration and function.name != own_name:
            function.linkage = "weak_odr"
    return str(module)
