"""The ABI as a whole: its symbols, its headers, the Fortran module, and every pointer of every call."""

import ctypes as C
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "capi/fortran"), str(ROOT / "capi/examples/python")]

import headers  # noqa: E402
from bayesmith import Library  # noqa: E402

INVALID_ARGUMENT = 5
LIBRARY = os.environ["BAYESMITH_LIBRARY"]


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Declarations(unittest.TestCase):
    def test_exactly_the_declared_calls_are_exported(self):
        exported = {
            line.split()[-1].split("@")[0] for line in output("nm", "-D", "--defined-only", LIBRARY).splitlines()
        }
        self.assertEqual(exported - {"BAYESMITH_0"}, {function.name for function in headers.functions()})
        self.assertIn("[libbayesmith.so.0]", output("readelf", "-d", LIBRARY))

    def test_each_header_compiles_alone(self):
        for header in headers.FOLDER.glob("*.h"):
            for compiler in (["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]):
                self.assertEqual(
                    output(*compiler, "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", header), ""
                )

    def test_each_pointer_says_its_direction(self):
        for function in headers.functions() + headers.callbacks():
            for each in function.parameters:
                if each.stars or each.base.endswith("_callback"):
                    self.assertEqual(len(each.marks & headers.DIRECTIONS), 1, (function.name, each.name))

    def test_the_fortran_module_follows_the_headers(self):
        generated = output(sys.executable, "-B", ROOT / "capi/fortran/generate.py")
        self.assertEqual(generated, (ROOT / "capi/fortran/bayesmith.f90").read_text())


class Calls:
    """Good arguments for every call, found by the parameters' names."""

    def __init__(self, folder):
        self.library = library = Library()
        for option in ("draws", "warmup"):
            library.call("context_set_option", option, 10.0)
        model = "s ~ half_normal(1); x[2] ~ normal(0, s); observe y ~ normal(exp(x), 0.01 * exp(x))"
        self.data, self.point = library.values(y=[1, 2]), library.values(s=1, x=[0, 0.7])
        self.original = library.make("graph_create", model, self.data)
        linear = C.c_void_p()
        library.call("log_space", self.original, C.byref(linear), None)
        self.reduced = library.make("collapse_graph", linear, "x", None)
        self.rest = library.values(s=1)
        term = library.make("sqrtinfo_create", "x[2]", 2, np.eye(2), 0, np.ones(2), 0.0, kind="sqrtinfo")
        self.saved, self.packed = np.zeros(999, np.uint8), np.zeros(10)
        self.saved_size = library.number("sqrtinfo_save", term, self.saved, 999, kind=C.c_int64)
        library.number("sqrtinfo_pack", term, self.packed, 10, kind=C.c_int64)
        self.handles = {
            "bsm_context": library.context,
            "bsm_values": self.point,
            "bsm_graph": linear,
            "bsm_sqrtinfo": term,
            "bsm_evaluator": library.make("evaluator_create", linear, 0, kind="evaluator"),
            "bsm_block": library.make(
                "linear_operator", linear, "x", self.rest, None, None, 0, None, 0, 0.0, 0, kind="block"
            ),
            "bsm_accumulator": library.make("accumulator_create", "x[2]", kind="accumulator"),
            "bsm_fit": library.make("optimise", self.reduced, None, 1, kind="fit"),
            "bsm_posterior": library.make("sample", self.reduced, None, None, 1, kind="posterior"),
        }
        self.by_name = {
            "model": "m ~ normal(0, 1)",
            "latents": "x[2]",
            "nuts_names": "s",
            "held_back": "s",
            "statistic": "sd",
        }
        self.by_name |= {
            "path": f"{folder}/chain.csv",
            "rows": 2,
            "width": 2,
            "size": 3,
            "budget": 9,
            "level": 3,
            "layout": 0,
        }
        self.by_name |= {
            "points": (C.c_void_p * 1)(self.rest._as_parameter_),
            "chain": 0,
            "probability": 0.5,
            "space": 0,
        }
        self.by_name |= {"factor": np.eye(2), "packed": self.packed, "addend": self.packed, "total": self.packed.copy()}
        self.callback = C.CFUNCTYPE(C.c_int32)(lambda: 0)

    def special(self, name):
        discrete = self.library.make("graph_create", "z ~ bernoulli(0.5)", self.data)
        rules = {
            "option": {"name": "chains", "value": 2.0},
            "values_set": {"values": self.library.values()},
            "graph_with_data": {"data": self.data},
            "log_space_": {"name": "y"},
            "bsm_evidence_": {"graph": self.reduced, "name": "collapsed(x)"},
            "marginal_log_density": {"at": self.rest},
            "compress_epoch": {"at": self.rest},
            "attach_evidence": {"name": "stored"},
            "log_linear": {"graph": self.original},
            "block_apply": {"size": 2},
            "pack": {"size": 10},
            "sqrtinfo_load": {"bytes": self.saved, "size": self.saved_size},
            "require_size": {"expected": 3},
            "marginalise_arrays": {"block": 1},
            "log_evidence": {"graph": self.library.make("sum_discrete", discrete, 2)},
        }
        special = {key: value for part, rule in rules.items() if part in name for key, value in rule.items()}
        if name in ("bsm_posterior_marginals", "bsm_most_probable", "bsm_discrete_draws"):
            special |= {"graph": discrete, "at": self.library.values()}
        if name == "bsm_log_space":
            special["graph"] = self.original
        return special

    def good(self, each, special):
        if "NEW" in each.marks:
            return C.pointer(C.c_void_p(1))
        if "OUT" in each.marks:
            return np.zeros(9999)
        if each.name in special or each.name in self.by_name:
            return (self.by_name | special)[each.name]
        if each.is_handle:
            fresh = each.base == "bsm_values" and ("INOUT" in each.marks or each.name == "data")
            return self.library.values() if fresh else self.handles[each.base]
        if each.base.endswith("_callback"):
            return self.callback
        if each.stars:
            return (
                "x"
                if each.base == "char"
                else np.ones(9, {"int64_t": np.int64, "int32_t": np.int32}.get(each.base, float))
            )
        return 9999 if each.name.endswith("capacity") else 1.0 if each.base == "double" else 1

    def status(self, function, **changed):
        special = self.special(function.name)
        arguments = {each.name: self.good(each, special) for each in function.parameters} | changed
        status = getattr(self.library.dll, function.name)(*map(self.library.argument, arguments.values()))
        made = [arguments[each.name] for each in function.parameters if "NEW" in each.marks and arguments[each.name]]
        assert status == 0 or all(not pointer[0] for pointer in made), f"{function.name} left a handle after refusing"
        return status


class Arguments(unittest.TestCase):
    def test_null_wrong_handles_and_short_buffers_get_a_status(self):
        with tempfile.TemporaryDirectory() as folder:
            calls = Calls(folder)
            for function in headers.functions():
                if function.result == "bsm_status":
                    with self.subTest(function.name):
                        self.check_call(calls, function)
                elif function.name.endswith("_destroy"):
                    destroy = getattr(calls.library.dll, function.name)
                    destroy(None)
                    destroy(calls.handles["bsm_fit" if "values" in function.name else "bsm_values"])

    def check_call(self, calls, function):
        self.assertEqual(calls.status(function), 0, calls.library.dll.bsm_context_message(calls.library.context))
        for each in function.parameters:
            spoilt = []
            if each.stars or each.base.endswith("_callback"):
                spoilt += [] if "OPTIONAL" in each.marks else [None]
            if each.is_handle and each.stars == 1:
                spoilt.append(calls.handles["bsm_fit" if each.base == "bsm_values" else "bsm_values"])
            if not each.stars and each.name.endswith(("capacity", "size", "count", "rows", "rank", "width")):
                spoilt.append(-1)
            if each.name.endswith("capacity"):
                spoilt.append(0)
            for value in spoilt:
                self.assertEqual(calls.status(function, **{each.name: value}), INVALID_ARGUMENT, (each.name, value))
            if "OPTIONAL" in each.marks:
                self.assertNotEqual(calls.status(function, **{each.name: None}), INVALID_ARGUMENT, each.name)


if __name__ == "__main__":
    unittest.main()
