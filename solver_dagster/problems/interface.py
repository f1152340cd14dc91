"""What a solution has to offer, as its Rust stub declares it."""

from typing import Literal

from pydantic import BaseModel

Kind = Literal[
    "i32", "i64", "u32", "u64", "f64", "bool", "char", "string", "vec", "list", "tree", "node"
]


class ValueType(BaseModel, frozen=True):
    """A `node` is a tree node that examples give as just its value, within the first tree."""

    kind: Kind
    item: "ValueType | None" = None

    @property
    def innermost(self) -> Kind:
        return self.item.innermost if self.item else self.kind


class Parameter(BaseModel, frozen=True):
    name: str
    rust_type: str
    type: ValueType
    passing: Literal["value", "ref", "mut_ref"] = "value"


class Method(BaseModel, frozen=True):
    """`call_name` is the name in a design problem's list of calls."""

    name: str
    call_name: str
    parameters: tuple[Parameter, ...]
    rust_return: str | None = None
    returns: ValueType | None = None


class InPlace(BaseModel, frozen=True):
    """The answer is this changed argument; with `first_k`, cut to the returned length."""

    parameter: int
    first_k: bool = False


class Interface(BaseModel, frozen=True):
    """One function of `Solution`, or a design class with its constructor and methods."""

    type_name: str
    methods: tuple[Method, ...]
    constructor: Method | None = None
    in_place: InPlace | None = None

    @property
    def kinds(self) -> set[Kind]:
        """The kinds of the values that it takes and returns, looking inside vectors."""
        methods = [method for method in (self.constructor, *self.methods) if method]
        types = [parameter.type for method in methods for parameter in method.parameters]
        types += [method.returns for method in methods if method.returns]
        return {each.innermost for each in types}

    @property
    def answer_type(self) -> ValueType | None:
        """The type of a function's answer. A design class has none: each call has its own."""
        if self.constructor is not None:
            return None
        method = self.methods[0]
        return method.parameters[self.in_place.parameter].type if self.in_place else method.returns
