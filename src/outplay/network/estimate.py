"""A learnt estimate, and its file. docs/learning.md describes the format."""

import dataclasses
import hashlib
import json
import math
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outplay.errors import OptionError
from outplay.introspect.objects import SelfDescribing
from outplay.limits import MAX_PLAYERS, MAX_PREDICATES
from outplay.native.vectors import LANES
from outplay.support import atomic_writes

if TYPE_CHECKING:  # every player imports this module, and NumPy is slow to import
    import numpy as np
    from numpy.typing import NDArray

FORMAT = 1

_MOST_BYTES = 128 << 20  # unpacked; the most predicates and players need about half
_DAMAGE = (ValueError, TypeError, KeyError, EOFError, MemoryError, RecursionError)
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Identity:
    """Of the rules, in any position."""

    game: str
    code: str
    constants: dict[str, list[str]]
    """For each attribute that play never changes: its digest, and its value for people."""
    lengths: dict[str, int]
    """Of the lists that never grow or shrink."""


@dataclass(frozen=True)
class Inputs:
    """The predicates that have weights, in the order of their rows."""

    shape: Any
    """The definitions of those that are derived from the state, or None."""
    derived: list[int]
    """Indexes among those."""
    own: list[str]
    """Those of the game's `predicates()`, or the fluents of a rule sheet."""
    names: list[str]


@dataclass(frozen=True)
class Outputs:
    """A player's reward is `lowest + span * y`, where y is an output or its logistic function."""

    players: int
    count: int
    """With one output for two players, the second has the rest of the win."""
    is_logistic: bool
    lowest: float
    span: float


@dataclass(frozen=True)
class Experience:
    games: int = 0
    positions: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Trial:
    """How `auto` did with these weights against `auto` without them, if they have played."""

    games: int = 0
    lead: float = 0.0
    """Its score, less an even one."""


@dataclass(frozen=True, eq=False, repr=False)
class LearntEstimate(SelfDescribing):
    """What `learn` gives, and what `estimate=FILE` reads. Players take it as their `estimate`."""

    _identity: Identity
    _inputs: Inputs
    _outputs: Outputs
    _experience: Experience
    _weights: "NDArray[np.float32]"
    """For each player and then the dice: a row of biases, one for each input and each output."""
    _trial: Trial = Trial()
    _name: str = "learnt"

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write it as a `.npz` file, whole or not at all."""
        import numpy as np

        parts = self._identity, self._inputs, self._outputs, self._experience, self._trial
        about = {type(part).__name__.lower(): dataclasses.asdict(part) for part in parts}
        with atomic_writes.replacing_bytes(file) as stream:
            text = np.frombuffer(json.dumps(about).encode(), np.uint8)
            np.savez(stream, format=np.int64(FORMAT), about=text, weights=self._weights)

    def _description(self) -> tuple[Any, ...]:
        weights = hashlib.sha256(self._weights.astype("<f4").tobytes()).hexdigest()
        return weights, self._has_helped

    @property
    def _has_helped(self) -> bool | None:
        return self._trial.lead >= 0 if self._trial.games else None

    def _unless_beaten(self) -> "LearntEstimate | None":
        """One that lost its closing match is no better than none."""
        return None if self._has_helped is False else self

    def __deepcopy__(self, memo: dict[int, Any]) -> "LearntEstimate":
        return self  # it never changes, and what has been prepared for it is found by identity

    def __repr__(self) -> str:
        return self._name


def read_estimate(file: str | os.PathLike[str]) -> LearntEstimate:
    import numpy as np

    name = os.fspath(file)
    try:
        with Path(name).expanduser().open("rb") as stream:
            if not zipfile.is_zipfile(stream):
                raise ValueError("it is not a whole .npz archive")
            stream.seek(0)
            with np.load(stream, allow_pickle=False) as archive:
                return _unpacked(archive, name)
    except OSError as error:
        raise OptionError(f"can't read the estimate {name}: {error.strerror or error}") from None
    except OptionError:
        raise
    except (*_DAMAGE, *_BAD_ARCHIVE) as error:
        raise damaged(name, error) from None


def damaged(name: str, cause: object) -> OptionError:
    return OptionError(f"{name} is damaged, or is not from `outplay learn`: {cause}")


def _unpacked(archive: Any, name: str) -> LearntEstimate:
    if sum(member.file_size for member in archive.zip.infolist()) > _MOST_BYTES:
        raise ValueError(f"it unpacks to over {_MOST_BYTES >> 20} MB")
    if "format" not in archive:
        raise ValueError("it has no format version")
    if (version := int(archive["format"])) > FORMAT:
        raise OptionError(
            f"{name} is in format {version}, from a newer Outplay, and this one reads format "
            f"{FORMAT}. Upgrade Outplay, or learn again"
        )
    if missing := {"about", "weights"} - {*archive}:
        raise ValueError(f"it has no array {min(missing)!r}")
    about, weights = json.loads(archive["about"].tobytes()), archive["weights"]
    identity, inputs = Identity(**about["identity"]), Inputs(**about["inputs"])
    outputs, experience = Outputs(**about["outputs"]), Experience(**about["experience"])
    trial = Trial(**about["trial"])
    rows = 1 + len(inputs.derived) + len(inputs.own) + outputs.count
    checks = {
        "the format version": version == FORMAT,
        "the rules' identity": all(len(pair) == 2 for pair in dict(identity.constants).values())
        and isinstance(identity.lengths, dict),
        "the number of players": type(outputs.players) is int
        and outputs.players in range(1, MAX_PLAYERS + 1),
        "the number of outputs": type(outputs.count) is int
        and (outputs.count == outputs.players or (outputs.count, outputs.players) == (1, 2)),
        "the range of rewards": math.isfinite(outputs.lowest) and 0 < outputs.span < math.inf,
        "the time spent": 0 <= experience.seconds < math.inf
        and min(experience.games, experience.positions) >= 0,
        "the trial": trial.games >= 0 and abs(trial.lead) <= 1,
        "a predicate": all(type(i) is int and 0 <= i < MAX_PREDICATES for i in inputs.derived)
        and all(isinstance(definition, str) for definition in inputs.own),
        "the shape of the weights": weights.shape == (outputs.players + 1, rows, LANES),
        "a weight": weights.dtype.kind == "f" and bool((abs(weights) < 1e6).all()),
    }
    if wrong := [what for what, holds in checks.items() if not holds]:
        raise ValueError(f"{wrong[0]} is wrong")
    weights = weights.astype("float32")
    return LearntEstimate(identity, inputs, outputs, experience, weights, trial, name)
