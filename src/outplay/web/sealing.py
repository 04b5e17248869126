"""Secrets that a page holds but can't read: its deal, and the moves that its player hasn't seen.

The server keeps no games, so these go to the page and back. They are sealed with its key.
"""

import hmac
import secrets
from collections.abc import Iterable

from outplay.errors import OptionError
from outplay.loading.games import MAX_DEAL

_DEAL, _MOVE = "sealed-", "?sealed-"
_DIGITS = 10  # of a random number, and of a signature


class Seals:
    """With a `seed`, a server makes the same deals each time, and its addresses outlast it."""

    def __init__(self, seed: int | None = None) -> None:
        self._key = secrets.token_bytes(32) if seed is None else str(seed).encode()
        self._deals_made = 0

    def _sign(self, *parts: object) -> str:
        return hmac.new(self._key, repr(parts).encode(), "sha256").hexdigest()

    def new_deal(self, is_secret: bool) -> str:
        """An open one is its own number, so that its address works on any server."""
        self._deals_made += 1
        name = self._sign("new", self._deals_made)[:_DIGITS]
        return (
            f"{_DEAL}{name}{self._sign('name', name)[:_DIGITS]}"
            if is_secret
            else str(int(name, 16))
        )

    def deal_number(self, deal: str) -> int:
        if deal.isascii() and deal.isdigit() and int(deal) <= MAX_DEAL:
            return int(deal)
        if not deal.startswith(_DEAL):
            raise OptionError(f"a deal is a whole number from 0 to {MAX_DEAL}, not {deal!r:.40}")
        name = deal.removeprefix(_DEAL)[:_DIGITS]
        if deal != f"{_DEAL}{name}{self._sign('name', name)[:_DIGITS]}":
            raise _from_another_run()
        return int(self._sign("deal", name), 16) % (MAX_DEAL + 1)

    def seal_move(self, name: str) -> str:
        return self._sealed(secrets.token_hex(_DIGITS // 2), name)

    def open_move(self, sealed: str, names: Iterable[str]) -> str:
        """The one of `names` that was sealed."""
        salt = sealed.removeprefix(_MOVE)[:_DIGITS]
        found = next((name for name in names if self._sealed(salt, name) == sealed), None)
        if found is None:
            raise _from_another_run()
        return found

    def _sealed(self, salt: str, name: str) -> str:
        return f"{_MOVE}{salt}{self._sign('move', salt, name)[:_DIGITS]}"


def is_sealed(move: str) -> bool:
    return move.startswith(_MOVE)


def _from_another_run() -> OptionError:
    return OptionError(
        "this game's secrets were sealed by another run of the server, or its address has been "
        "changed. Start a new game. To keep such games over a restart, serve with --seed"
    )
