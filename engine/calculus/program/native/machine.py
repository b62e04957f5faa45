"""Loading LLVM's assembly language as machine code for this processor."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from ..payback import USING_LLVM
from .translating import definition

_LIBRARY: dict[tuple[Any, int], tuple["MachineCode", int]] = {}


@cache
def _prepare() -> None:
    """An `OSError` if the system forbids generated code."""
    llvm.check_jit_execution()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()


def _target(level: int) -> Any:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(llvm.get_host_cpu_name(), features, level, jit=True)


class MachineCode:
    """The functions of some modules. Their memory is freed with this object."""

    def __init__(self, modules: Iterable[str], level: int, optimise: bool = False) -> None:
        _prepare()
        target = _target(level)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target)
        # LLVM would end the process on meeting a call that it cannot resolve.
        if not all(map(llvm.address_of_symbol, ("exp", "log", "pow", "floor"))):
            raise OSError("the C library's mathematics cannot be found")
        for text in modules:
            with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
                if optimise:
                    passes = llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options(level))
                    passes.getModulePassManager().run(module, passes)
                self._engine.add_object_file(llvm.ObjectFileRef.from_data(target.emit_object(module)))
        self._engine.finalize_object()

    def __del__(self, lock: Any = USING_LLVM) -> None:
        with lock:
            vars(self).clear()

    def address(self, name: str) -> int:
        address: int = self._engine.get_function_address(name)
        return address


def linked(function: Any, lanes: int) -> str:
    """How to call one of our own Python functions from machine code. It is compiled once for the process."""
    if (function, lanes) not in _LIBRARY:
        texts: dict[Any, str] = {}

        def link(called: Any, lanes: int) -> str:
            if called not in texts:
                texts[called] = definition(called, lanes, link)
            return f"@own.{called.__name__}"

        link(function, lanes)
        inner = (text.replace("define", "define internal", 1) for called, text in texts.items() if called != function)
        code = MachineCode(["\n".join([texts[function], *inner])], level=2, optimise=True)
        _LIBRARY.setdefault((function, lanes), (code, code.address(f"own.{function.__name__}")))
    return f"inttoptr (i64 {_LIBRARY[function, lanes][1]} to ptr)"
