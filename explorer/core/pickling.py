"""Pickles a dataclass as the arguments that made it."""

from dataclasses import fields
from typing import Any


class PickledByFields:
    """Handles into the C and cached values stay behind, so that use never changes an object's pickle."""

    def __reduce__(self: Any) -> tuple[Any, ...]:
        arguments = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        return _rebuilt, (type(self), arguments)


def _rebuilt(kind: type, arguments: dict[str, Any]) -> Any:
    return kind(**arguments)
