"""What the built-in players share: each is wholly described by its class and its options."""

import inspect
from typing import TYPE_CHECKING, Any, ClassVar, Self

from outplay.introspect.objects import SelfDescribing
from outplay.support import signatures
from outplay.support.seeds import mix_seed


class BuiltInPlayer(SelfDescribing):
    """Remembers the options it was made with, to name, pickle and renew itself."""

    __signature__: ClassVar[inspect.Signature]
    _is_foreign: ClassVar[bool] = False
    """Whether the search is another library's."""
    _arguments: tuple[Any, ...]
    """Positional arguments without a name, which only a user's subclass can have."""
    _given: dict[str, Any]

    def __init_subclass__(cls) -> None:
        if vars(cls).get("__init__", ...) is None:
            return  # a user's subclass is being rebuilt in a worker, and gets its members later
        # Otherwise `inspect` would report the signature of `__new__`.
        signature = signatures.signature(cls.__init__)
        cls.__signature__ = signature.replace(parameters=[*signature.parameters.values()][1:])

    if not TYPE_CHECKING:  # type checkers should go by `__init__`

        def __new__(cls, *arguments: Any, **options: Any) -> Self:
            player = super().__new__(cls)
            parameters = list(cls.__signature__.parameters.values())[: len(arguments)]
            names = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
            if len(names) == len(arguments):
                arguments, options = (), dict(zip(names, arguments, strict=True)) | options
            player._arguments, player._given = arguments, options
            return player

    @classmethod
    def _option_names(cls) -> list[str]:
        parameters = cls.__signature__.parameters.values()
        return [p.name for p in parameters if p.kind is not p.VAR_KEYWORD]

    def _for_game(self, seed: int) -> Self:
        """A player with the same options and no memory, whose own seed is mixed with `seed`."""
        options = dict(self._given)
        if "seed" in self.__signature__.parameters and not self._arguments:
            options["seed"] = mix_seed(options.get("seed") or 0, seed)
        return type(self)(*self._arguments, **options)

    def _description(self) -> tuple[Any, ...]:
        return self._arguments, dict(sorted(self._given.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _remake, (type(self), self._arguments, self._given)

    def __repr__(self) -> str:
        written = [f"{name}={_written(value)}" for name, value in self._given.items()]
        return f"{type(self).__name__.lower()}:{','.join(written)}".removesuffix(":")


def _remake(cls: type, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return cls(*arguments, **options)


def _written(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if callable(value):
        return str(getattr(value, "__name__", type(value).__name__))
    return str(value)
