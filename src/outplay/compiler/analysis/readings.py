"""What the compiler has read outside the game, which the cache's key must cover."""

import types
from typing import Any

from outplay.introspect.survey import module_attribute


class Readings:
    def __init__(self) -> None:
        self.code: dict[Any, None] = {}
        """The functions that were compiled, and the classes of the objects looked into."""
        self.module_attributes: dict[str, None] = {}
        """Their names may be computed, and a library's, such as `sys.argv`, are not surveyed."""

    def note_code(self, function_or_class: Any) -> None:
        module = str(function_or_class.__module__)
        if not module.startswith("outplay.compiler."):
            self.code[function_or_class] = None

    def note_attribute(self, module: types.ModuleType, name: str) -> None:
        self.module_attributes[module_attribute(module, name)] = None
