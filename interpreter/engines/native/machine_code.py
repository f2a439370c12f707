"""Turns LLVM's text into machine code, which is kept in the user's cache folder for the next time.

The cache's key includes the text, the processor and LLVM's version. If a cache file is missing, damaged or cannot be
written, the code is simply compiled again.
"""

from __future__ import annotations

import enum
import functools

import llvmlite
import llvmlite.binding as llvm

from gdl import caching

from . import halting

_HUGE = 3_000_000  # characters of LLVM's text; a longer text is not optimized, as that would take minutes
_LARGE = 400_000  # characters; in a longer text, unrolling loops takes too long
_RECIPE = 2  # part of the cache's key, to be raised whenever the passes change
_SLOW = 20_000  # characters; a shorter text compiles so quickly that it is not cached


class Effort(enum.IntEnum):
    """How hard LLVM works on the code."""

    LEAST = 0  # for tests, which compile many versions of a game and play each for a fraction of a second
    SOME = 1
    FULL = 2


@functools.cache
def _processor() -> tuple[str, str]:
    """Return the processor's name and its features. The first call also sets LLVM up."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.add_symbol(halting.SYMBOL, halting.ADDRESS)
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def has_pdep() -> bool:
    return "+bmi2" in _processor()[1].split(",")


def linked(text: str, effort: Effort = Effort.FULL) -> llvm.ExecutionEngine:
    """Compile the text, or load its code from the cache."""
    level = 0 if len(text) > _HUGE else max(effort.value, 1)
    processor, triple = _processor(), llvm.get_process_triple()
    machine = llvm.Target.from_triple(triple).create_target_machine(*processor, opt=level, jit=True)
    key = repr((_RECIPE, llvmlite.__version__, llvm.llvm_version_info, triple, processor, effort, text))
    path = caching.path_for("native", key)
    kept = caching.read(path)
    module = llvm.parse_assembly("") if kept else _optimized(text, machine, level, effort)
    engine = llvm.create_mcjit_compiler(module, machine)
    made: list[bytes] = []
    engine.set_object_cache(lambda _, code: made.append(code), lambda _: kept)
    engine.finalize_object()
    if made and len(text) > _SLOW:
        caching.write(path, made[0])
    return engine


def _optimized(text: str, machine: llvm.TargetMachine, level: int, effort: Effort) -> llvm.ModuleRef:
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization = True  # for copies, fills and sums; `vectors/` deals with the loops that test
    options.slp_vectorization = False
    options.loop_unrolling = level > 1 and len(text) < _LARGE
    builder = llvm.create_pass_builder(machine, options)
    if effort is Effort.LEAST and level:
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
    else:
        passes = builder.getModulePassManager()
    passes.run(module, builder)
    return module
