"""A pytest plugin that finds each test's calls and chains the slow way, by watching every instruction."""

import dis
import json
import sys
import threading

import pytest

FOUND = {}


def tracer(calls, chains):
    definitions = {}

    def trace(frame, event, _):
        code = frame.f_code
        if not code.co_filename.endswith("/flows.py"):
            return None
        frame.f_trace_opcodes = True
        parameters = dict.fromkeys(code.co_varnames[: code.co_argcount], code.co_firstlineno)
        defined = definitions.setdefault(frame, parameters)
        if event in ("call", "return"):
            calls.append(code.co_name if event == "call" else "r")
        elif event == "opcode":
            (instruction,) = (one for one in dis.get_instructions(code) if one.offset == frame.f_lasti)
            verbs = [word for word in instruction.opname.split("_") if word in ("LOAD", "STORE")]
            names = instruction.argval if isinstance(instruction.argval, tuple) else [instruction.argval]
            for verb, name in zip(verbs, names, strict=False) if "FAST" in instruction.opname else []:
                if verb == "STORE":
                    defined[name] = frame.f_lineno
                else:
                    chains.add(f"{code.co_name} {name} {defined[name]} {frame.f_lineno}")
        return trace

    return trace


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    calls, chains = [], set()
    # Some versions send no instruction unless a frame has asked before tracing starts.
    sys._getframe().f_trace_opcodes = True
    threading.settrace(tracer(calls, chains))
    sys.settrace(tracer(calls, chains))
    yield
    sys.settrace(None)
    FOUND[item.nodeid] = {"calls": calls, "chains": sorted(chains)}


def pytest_sessionfinish():
    with open("oracle.json", "w") as file:
        json.dump(FOUND, file)
