"""Prints bayesmith.f90 from the C headers:  python3 capi/fortran/generate.py > capi/fortran/bayesmith.f90"""

import textwrap
from dataclasses import dataclass, field

import headers
from headers import Function, Parameter

KINDS = {
    "double": "real(c_double)",
    "int64_t": "integer(c_int64_t)",
    "int32_t": "integer(c_int32_t)",
    "bsm_status": "integer(c_int32_t)",
    "void": "integer(c_int8_t)",
    "char": "character(kind=c_char)",
}
# Pointers to double that are one number, unless a capacity follows them.
NUMBERS = {
    "out",
    "value",
    "offset",
    "kept_offset",
    "log_jacobian",
    "log10_count",
    "log_joint",
    "log_likelihood",
    "log_density",
}
MAY_BE_ABSENT = {"points", "scales", "departures"}
# Sizes that the C calls are told, and the Fortran arrays know.
DERIVED = {
    "layout": "BSM_COLUMN_MAJOR",
    "rank": "int(rank(data), c_int32_t)",
    "shape": "shape(data, c_int64_t)",
    "rows": "count_of(target)",
    "width": "size(factor, 2, c_int64_t)",
}


def require(array: str, expected: str) -> list[str]:
    return [f"if (status == BSM_OK) status = bsm_require_size(context, '{array}', count_of({array}), {expected})"]


# The C calls trust these arrays' sizes, so the module checks them.
FACTOR_FITS = require("factor", "count_of(target) * columns")
BARE_FACTOR_FITS = ["columns = size(factor, 2)", *FACTOR_FITS]
SIZE_CHECKS = {
    "bsm_sqrtinfo_create": ["status = width_of(context, latents, columns)", *FACTOR_FITS],
    "bsm_accumulator_add_rows": ["status = bsm_accumulator_width(context, accumulator, columns)", *FACTOR_FITS],
    "bsm_marginalise_arrays": ["status = BSM_OK", *BARE_FACTOR_FITS],
    "bsm_marginalise_arrays_pullback": [
        "status = BSM_OK",
        *BARE_FACTOR_FITS,
        *require("kept_factor_adjoint", "(columns - block) ** 2"),
        *require("kept_target_adjoint", "columns - block"),
    ],
    "bsm_packed_combine": ["status = BSM_OK", "columns = size(total)", *require("addend", "columns")],
    "bsm_evaluator_log_density": [
        "status = BSM_OK",
        "columns = size(theta)",
        "if (present(gradient)) status = bsm_require_size(context, 'gradient', count_of(gradient), columns)",
    ],
}

HELPERS = """
function c_string(text) result(string)
  character(*), intent(in), optional :: text
  character(:, c_char), allocatable :: string
  string = c_null_char
  if (present(text)) string = trim(text) // c_null_char
end function

function from_c(address) result(text)
  type(c_ptr), intent(in) :: address
  character(:), allocatable :: text
  character(kind=c_char), pointer :: letters(:)
  call c_f_pointer(address, letters, [c_strlen(address)])
  allocate(character(size(letters)) :: text)
  text = transfer(letters, text)
end function

function address_of(array) result(address)
  type(*), intent(in), optional, target :: array(..)
  type(c_ptr) :: address
  address = c_null_ptr
  if (present(array)) address = c_loc(array)
end function

function count_of(array) result(elements)
  type(*), intent(in), optional :: array(..)
  integer(c_int64_t) :: elements
  elements = 0
  if (present(array)) elements = size(array, kind=c_int64_t)
end function

function width_of(context, latents, columns) result(status)
  type(bsm_context), intent(in) :: context
  character(*), intent(in) :: latents
  integer(c_int64_t), intent(out) :: columns
  integer(c_int32_t) :: status
  type(bsm_sqrtinfo) :: info
  columns = 0
  status = c_sqrtinfo_create(context%handle, c_string(latents), 0_c_int64_t, c_null_ptr, 0, c_null_ptr, &
    0d0, info%handle)
  if (status == BSM_OK) status = bsm_sqrtinfo_width(context, info, columns)
  call bsm_sqrtinfo_destroy(info)
end function
"""


@dataclass
class Wrapper:
    """One C function's interface, and the procedure that takes Fortran's own types."""

    function: Function
    small_integers: bool = False  # takes default integers for int64_t
    c_declarations: list[str] = field(default_factory=list)
    dummies: list[str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    actuals: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    gives_text: bool = False
    takes_int64: bool = False

    def __post_init__(self) -> None:
        parameters = list(self.function.parameters)
        while parameters:
            self.add(parameters.pop(0), parameters)

    def passes(self, c_type: str, actual: str, c_shape: str = "") -> None:
        self.c_declarations.append(f"{c_type} :: a{len(self.actuals)}{c_shape}")
        self.actuals.append(actual)

    def takes(self, each: Parameter, declared: str, shape: str = "") -> None:
        optional = "OPTIONAL" in each.marks or each.name in MAY_BE_ABSENT
        self.dummies.append(each.name)
        self.declarations.append(f"{declared}{', optional' if optional else ''} :: {each.name}{shape}")

    def passes_if_present(self, each: Parameter, c_type: str, null: str, value: str) -> None:
        if "OPTIONAL" not in each.marks:
            return self.passes(f"{c_type}, value", value)
        self.declarations.append(f"{c_type} :: c_{each.name}")
        self.before += [f"c_{each.name} = {null}", f"if (present({each.name})) c_{each.name} = {value}"]
        self.passes(f"{c_type}, value", f"c_{each.name}")

    def add(self, each: Parameter, rest: list[Parameter]) -> None:
        name, kind = each.name, KINDS.get(each.base, "")
        if each.base.endswith("_callback"):
            self.takes(each, f"procedure({each.base})")
            self.passes_if_present(each, "type(c_funptr)", "c_null_funptr", f"c_funloc({name})")
        elif name == "user":
            self.takes(each, "type(c_ptr), intent(in)")
            self.passes_if_present(each, "type(c_ptr)", "c_null_ptr", name)
        elif each.is_handle and name != "points":
            self.add_handle(each)
        elif each.base == "char":
            self.add_text(each, rest)
        elif name in DERIVED and "OUT" not in each.marks:
            self.passes(*((f"{kind}, value", DERIVED[name]) if each.stars == 0 else (kind, DERIVED[name], "(*)")))
        elif each.stars == 0:
            small = each.base == "int64_t" and self.small_integers
            self.takes_int64 |= each.base == "int64_t"
            self.takes(each, f"{'integer(c_int32_t)' if small else kind}, intent(in)")
            self.passes(f"{kind}, value", f"int({name}, c_int64_t)" if small else name)
        else:
            self.add_pointer(each, rest)

    def add_handle(self, each: Parameter) -> None:
        name = each.name
        if "NEW" in each.marks:
            self.takes(each, f"type({each.base}), intent(out), target")
            if "OPTIONAL" in each.marks:
                return self.passes_if_present(each, "type(c_ptr)", "c_null_ptr", f"c_loc({name}%handle)")
            return self.passes("type(c_ptr)", f"{name}%handle")
        self.takes(each, f"type({each.base}), intent({'inout' if 'FREED' in each.marks else 'in'})")
        self.passes_if_present(each, "type(c_ptr)", "c_null_ptr", f"{name}%handle")
        if "FREED" in each.marks:
            self.after.append(f"{name}%handle = c_null_ptr")

    def add_text(self, each: Parameter, rest: list[Parameter]) -> None:
        name = each.name
        if "OUT" in each.marks:
            del rest[:2]
            self.gives_text = True
            self.takes(each, "character(:), allocatable, intent(out)")
            self.declarations += ["character(:, c_char), allocatable :: buffer", "integer(c_int64_t) :: length"]
            self.passes(KINDS["char"], "buffer", "(*)")
            self.passes("integer(c_int64_t), value", "len(buffer, c_int64_t)")
            return self.passes("integer(c_int64_t)", "length")
        self.takes(each, "character(*), intent(in)")
        if "OPTIONAL" not in each.marks:
            return self.passes(KINDS["char"], f"c_string({name})", "(*)")
        self.declarations.append(f"character(:, c_char), allocatable, target :: {name}_string")
        self.before.append(f"{name}_string = c_string({name})")
        self.passes_if_present(each, "type(c_ptr)", "c_null_ptr", f"c_loc({name}_string)")

    def add_pointer(self, each: Parameter, rest: list[Parameter]) -> None:
        name = each.name
        kind = f"type({each.base})" if each.is_handle else KINDS[each.base]
        sized = bool(rest) and rest[0].stars == 0 and rest[0].name.endswith(("size", "capacity", "_count"))
        if not sized and "OUT" in each.marks and (each.base != "double" or name in NUMBERS):
            self.takes(each, f"{kind}, intent(out)")
            return self.passes(f"{kind}, optional", name)
        intent = "in" if "IN" in each.marks else "inout"
        self.takes(each, f"{kind}, intent({intent}), contiguous, target", "(:, :)" if name == "factor" else "(..)")
        self.passes("type(c_ptr), value", f"address_of({name})")
        if sized:
            del rest[0]
            self.passes("integer(c_int64_t), value", f"count_of({name})")

    @property
    def c_name(self) -> str:
        return self.function.name.replace("bsm_", "c_")

    def interface(self) -> list[str]:
        arguments = [f"a{i}" for i in range(len(self.actuals))]
        return bound(
            self.c_name, arguments, self.c_declarations, self.function.result, f", name='{self.function.name}'"
        )

    def procedure(self, name: str) -> list[str]:
        call = f"{self.c_name}({', '.join(self.actuals)})"
        head = f"{name}({', '.join(self.dummies)})"
        if self.function.result == "void":
            return [
                f"subroutine {head}",
                *indented([*self.declarations, f"call {call}", *self.after]),
                "end subroutine",
            ]
        if self.function.result != "bsm_status":
            body = [*self.declarations, "character(:), allocatable :: text", f"text = from_c({call})"]
            return [f"function {head} result(text)", *indented(body), "end function"]
        body = [*self.declarations, "integer(c_int32_t) :: status"]
        if checks := SIZE_CHECKS.get(self.function.name):
            body += ["integer(c_int64_t) :: columns", *checks, "if (status /= BSM_OK) return"]
        body += self.before
        if self.gives_text:
            # Most text fits the first buffer; the call reports the length of any that does not.
            attempt = ["buffer = repeat(' ', length + 1)", f"status = {call}", "if (length < len(buffer)) exit"]
            body += [
                "length = 4095",
                "do",
                *indented(attempt),
                "end do",
                "text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))",
            ]
        else:
            body.append(f"status = {call}")
        return [f"function {head} result(status)", *indented(body), "end function"]


def indented(lines: list[str]) -> list[str]:
    return [line and "  " + line for line in lines]


def bound(name: str, arguments: list[str], declarations: list[str], result: str, label: str = "") -> list[str]:
    """The interface of a procedure with C's calling convention."""
    form = "subroutine" if result == "void" else "function"
    returned = [] if result == "void" else [f"{KINDS.get(result, 'type(c_ptr)')} :: {name}"]
    return [
        f"{form} {name}({', '.join(arguments)}) bind(C{label})",
        *indented(["import", *declarations, *returned]),
        f"end {form}",
    ]


def callback_interface(callback: Function) -> list[str]:
    def declaration(each: Parameter) -> str:
        if each.name == "user" or each.stars == 0:
            return f"{'type(c_ptr)' if each.stars else KINDS[each.base]}, value :: {each.name}"
        kind = "type(c_ptr)" if each.stars == 2 else KINDS[each.base]
        intent = "in" if "IN" in each.marks or each.stars == 2 else "out"
        bounds = {"rank": "", "shapes": "(BSM_MAX_RANK, *)"}.get(each.name, "(*)")
        return f"{kind}, intent({intent}) :: {each.name}{bounds}"

    parameters = callback.parameters
    return bound(
        callback.name, [each.name for each in parameters], [declaration(each) for each in parameters], callback.result
    )


def module() -> list[str]:
    public = [function.name for function in headers.functions() + headers.callbacks()]
    head = ["use, intrinsic :: iso_c_binding", "implicit none", "private", f"public :: {', '.join(public)}", ""]
    for name, value in headers.constants():
        head.append(
            f"{KINDS['double' if '.' in value else 'int32_t']}, parameter, public :: "
            f"{name} = {value}{'d0' * ('.' in value)}"
        )
    for handle in headers.handles():
        head += ["", f"type, public :: {handle}", "  type(c_ptr) :: handle = c_null_ptr", "end type"]
    head += ["", "abstract interface"]
    head += indented([line for callback in headers.callbacks() for line in callback_interface(callback)])
    head += ["end interface", ""]
    interfaces = bound(
        "c_strlen", ["a0"], ["type(c_ptr), value :: a0", "integer(c_size_t) :: c_strlen"], "void", ", name='strlen'"
    )
    interfaces = [line.replace("subroutine", "function") for line in interfaces]
    procedures = HELPERS.splitlines()
    for function in headers.functions():
        wrapper, name = Wrapper(function), function.name
        interfaces += wrapper.interface()
        if wrapper.takes_int64:
            head += [f"interface {name}", f"  module procedure {name}_32, {name}_64", "end interface"]
            procedures += ["", *Wrapper(function, small_integers=True).procedure(f"{name}_32")]
        procedures += ["", *wrapper.procedure(f"{name}_64" if wrapper.takes_int64 else name)]
    head += ["", "interface", *indented(interfaces), "end interface"]
    return ["module bayesmith", *indented(head), "", "contains", *indented(procedures), "end module"]


def main() -> None:
    print("! libbayesmith for Fortran 2018. generate.py writes this file from the C headers; see docs/fortran.md.")
    for line in module():
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        print(
            " &\n".join(
                textwrap.wrap(line, 118, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
            )
        )


if __name__ == "__main__":
    main()
