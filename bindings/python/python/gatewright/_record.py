"""What the generated types are made of."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Generic, Literal, TypeVar, get_args

from gatewright import _native
from gatewright._errors import GatewrightError, read_error

A = TypeVar("A")
PayloadField = Literal["args", "args_json", "result", "delivery"]
Payload = tuple[PayloadField, object] | None
"""A value that is walked apart from its request, so that a flaw in it is no exception."""


class Record:
    """An answer, or a part of one. Its attributes are the fields on the wire."""

    _nested: ClassVar[Mapping[str, type["Record"]]] = {}
    """The fields that hold a record, or a list of them."""

    @classmethod
    def _read(cls, data: Any) -> Any:
        """Makes records of the objects in some JSON data, which it takes over."""
        if data is None:
            return None
        if isinstance(data, list):
            return [cls._read(item) for item in data]
        for name, nested in cls._nested.items():
            if data.get(name) is not None:
                data[name] = nested._read(data[name])
        record = object.__new__(cls)
        # A field that is absent stays out of `to_dict`, and is read from the class as `None`.
        object.__setattr__(record, "__dict__", data)
        return record

    def to_dict(self) -> dict[str, Any]:
        """A copy as JSON data, exactly as every other language has it."""
        data: dict[str, Any] = _native.to_data(vars(self))
        return data

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"{type(self).__name__}({', '.join(fields)})"


class Operation(Generic[A]):
    """One row of the core's table of operations, whose answer is an `A`."""

    def __init__(self, name: str, fields: str, record: type[Record] | None = None) -> None:
        self.name = name
        self.fields = fields.split()
        self._beside_payload = [name for name in self.fields if name not in get_args(PayloadField)]
        self._record = record

    def message(self, values: Mapping[str, object], has_payload: bool = False) -> dict[str, object]:
        """Picks the request's fields out of `values`, such as a method's `locals()`."""
        fields = self._beside_payload if has_payload else self.fields
        request = {name: value for name in fields if (value := values.get(name)) is not None}
        return {"op": self.name, "request": request}

    def answer(self, reply: dict[str, Any]) -> A:
        """The answer in a reply. An error in its place is raised."""
        if "error" in reply:
            raise read_error(reply["error"])
        answer: A = self._record._read(reply["answer"]) if self._record else reply["answer"]
        return answer

    def ask(
        self, dispatch: Callable[[dict[str, object]], dict[str, Any]], values: Mapping[str, object]
    ) -> A:
        return self.answer(dispatch(self.message(values)))


def stamped(message: dict[str, object], clock: Callable[[], float] | None) -> dict[str, object]:
    """Adds the time, if the user keeps it."""
    if clock is not None:
        message["now_ms"] = clock()
    return message


def arguments(args: object, args_json: object) -> Payload:
    if args_json is None:
        return ("args", {} if args is ... else args)
    if args is not ... and args is not None:
        raise GatewrightError("invalid_request", "give `args` or `args_json`, not both")
    return ("args_json", args_json)
