"""A function's parameters as JSON Schema, and its annotated types to and from JSON.

This is the only module that imports Pydantic, and only `guard` imports it.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from inspect import Parameter
from types import SimpleNamespace
from typing import Any, get_type_hints

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import DatetimeSchema, DecimalSchema, TimedeltaSchema, TimeSchema

from gatewright._errors import GatewrightError, ToolError
from gatewright._host_values import exact_json
from gatewright._native import canonicalize

_TIME = r"\d\d:\d\d(:\d\d(\.\d+)?)?"


class _ToolSchema(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def decimal_schema(self, schema: DecimalSchema) -> JsonSchemaValue:
        """Pydantic's own may take any text, and a person would be asked to approve "a lot"."""
        number, _ = super().decimal_schema(schema)["anyOf"]
        return {
            "anyOf": [
                number,
                {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?$"},
            ]
        }

    # JSON Schema's formats would refuse values of these three that Pydantic itself writes.

    def timedelta_schema(self, schema: TimedeltaSchema) -> JsonSchemaValue:
        return {"type": "string", "pattern": r"^-?P(\d+[YMWD])*(T(\d+(\.\d+)?[HMS])+)?$"}

    def time_schema(self, schema: TimeSchema) -> JsonSchemaValue:
        return {"type": "string", "pattern": rf"^{_TIME}(Z|[+-]\d\d:\d\d)?$"}

    def datetime_schema(self, schema: DatetimeSchema) -> JsonSchemaValue:
        if schema.get("tz_constraint") != "naive":
            return super().datetime_schema(schema)
        return {"type": "string", "pattern": rf"^\d{{4}}-\d\d-\d\dT{_TIME}$"}


class Signature:
    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        self.declared = inspect.signature(function)
        parameters = list(self.declared.parameters.values())
        self.is_method = bool(parameters) and parameters[0].name in ("self", "cls")
        del parameters[: self.is_method]
        self._positional = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        self._positional_only = [p.name for p in parameters if p.kind == p.POSITIONAL_ONLY]
        try:
            self._hints = {p.name: self._resolve(p.annotation) for p in parameters}
            self._parameters: TypeAdapter[Any] = TypeAdapter(_keyword_twin(parameters, self._hints))
            self.schema = self._parameters.json_schema(schema_generator=_ToolSchema)
        except (NameError, PydanticUserError, TypeError) as error:
            # Pydantic's advice, after its first sentence, is about its own settings.
            reason = str(error).splitlines()[0].split(". ")[0]
            name = getattr(function, "__qualname__", "the function")
            message = f"the parameters of {name} have no JSON Schema: {reason}"
            raise GatewrightError("invalid_schema", message) from error

    def _resolve(self, annotation: object) -> Any:
        if annotation is Parameter.empty:
            return Any
        function = inspect.unwrap(getattr(self._function, "func", self._function))
        scope = getattr(function, "__globals__", None) or vars(inspect.getmodule(function))
        holder = SimpleNamespace(__annotations__={"it": annotation})
        return get_type_hints(holder, scope, include_extras=True)["it"]

    def to_arguments(self, args: tuple[object, ...], kwargs: dict[str, object]) -> object:
        """A call's arguments by name. Missing and unknown ones are for the schema to refuse."""
        named = dict(zip(self._positional, args, strict=False))
        if len(named) < len(args):
            raise TypeError(f"expected at most {len(named)} positional arguments, got {len(args)}")
        if repeated := named.keys() & kwargs.keys():
            raise TypeError(f"got multiple values for argument {min(repeated)!r}")
        return {name: self._to_json(name, value) for name, value in (named | kwargs).items()}

    def _to_json(self, name: str, value: object) -> object:
        """An annotation gives JSON to more types, such as sets, URLs and durations."""
        if not _has_json(value):
            with suppress(Exception):
                dump = partial(TypeAdapter(self._hints[name]).dump_python, value)
                dump(warnings="error")
                return exact_json(dump)
        return value

    def call(self, receiver: tuple[object, ...], args: object) -> object:
        """Calls the function with its annotated types, rebuilt from canonical arguments."""
        try:
            named = self._parameters.validate_json(canonicalize(args))
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, first["loc"])) or "the arguments"
            raise ToolError("invalid_arguments", f"{place}: {first['msg']}") from None
        return self._function(*receiver, *map(named.pop, self._positional_only), **named)

    @cached_property
    def _result(self) -> TypeAdapter[Any]:
        # Resolved late, since a method may return its own class.
        return TypeAdapter(self._resolve(self.declared.return_annotation))

    def from_result(self, result: object) -> object:
        """What the function returned, in a form that can be stored."""
        if not _has_json(result):
            with suppress(Exception):
                return self._result.dump_python(
                    result, mode="json", by_alias=True, warnings="error"
                )
        return result

    def to_result(self, data: object) -> object:
        """A stored result as the annotated type. One that `output` has cut short stays JSON."""
        try:
            return self._result.validate_json(canonicalize(data))
        except Exception:
            return data


def _has_json(value: object) -> bool:
    try:
        canonicalize(value)
    except GatewrightError:
        return False
    return True


def _keyword_twin(parameters: list[Parameter], hints: dict[str, Any]) -> Any:
    """A function with these parameters, all by keyword, that returns what it is given."""
    if any(p.kind == p.VAR_POSITIONAL for p in parameters):
        raise TypeError("*args have no names")

    def twin(**named: object) -> object:
        return named

    twin.__annotations__ = hints
    vars(twin)["__signature__"] = inspect.Signature(
        [p.replace(kind=max(p.kind, p.KEYWORD_ONLY), annotation=hints[p.name]) for p in parameters]
    )
    return twin
