"""Ratings on one scale, fitted to every table at once.

A player's expected share at a table is its strength over the sum of those seated: the model of
Bradley and Terry for two seats, and Luce's for more.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from outplay.arena.rating.elo import least_elo_error
from outplay.support.statistics import Z_95

_ELO = 400 / math.log(10)
_Array = NDArray[np.float64]

Rating = tuple[float | None, float | None]
"""In Elo, with half its 95% interval."""


class Fit:
    """Takes whole rotations, each as one sample, since its games share an opening."""

    def __init__(self, players: int, tables: Sequence[tuple[int, ...]]) -> None:
        self._rows = {table: row for row, table in enumerate(tables)}
        self._tables = np.array(tables)
        self._points = np.zeros(self._tables.shape)
        self._products = np.zeros((players, players))
        self._rotations = 0
        self._known: list[Rating] | None = None

    def add(self, points: Mapping[tuple[int, ...], Sequence[float]]) -> None:
        """What each table's players took in one rotation."""
        taken = np.array([points[table] for table in self._rows])
        totals = self._by_player(taken)
        self._points += taken
        self._products += np.outer(totals, totals)
        self._rotations += 1
        self._known = None

    def ratings(self) -> list[Rating]:
        """Those that are finite average 0."""
        self._known = self._known or self._fit()
        return self._known

    def _fit(self) -> list[Rating]:
        from scipy.optimize import root  # slow to import

        rated = self._comparable()
        if rated.sum() < 2:
            return [(None, None)] * len(rated)
        seated = rated[self._tables]
        points = self._points * seated
        totals, at_stake = self._by_player(points), points.sum(axis=1, keepdims=True)

        def odds(logs: _Array) -> _Array:
            strengths = np.exp(logs - logs.max())[self._tables] * seated
            shares: _Array = strengths / np.maximum(strengths.sum(axis=1, keepdims=True), 1e-300)
            return shares

        def information(logs: _Array) -> _Array:
            expected = at_stake * odds(logs)
            together = self._by_pair(expected[:, :, None] * odds(logs)[:, None, :])
            return np.diag(self._by_player(expected)) - together

        # At the likeliest strengths, each player is expected to take what it took. That fixes only
        # their ratios, so `anchor` also holds their mean, and those of unrated players, at 0.
        anchor = np.outer(rated, rated) + np.diag(~rated)
        logs = root(
            lambda logs: self._by_player(at_stake * odds(logs)) - totals + anchor @ logs,
            np.zeros(len(rated)),
            jac=lambda logs: information(logs) + anchor,
            method="lm",
            tol=1e-14,
        ).x
        inverse = np.linalg.pinv(information(logs), rtol=1e-11, hermitian=True)
        # The spread between rotations is measured, not taken from the model, which knows no draws.
        spread = (
            self._products * np.outer(rated, rated) - np.outer(totals, totals) / self._rotations
        )
        errors = Z_95 * _ELO * np.sqrt(np.maximum(np.diag(inverse @ spread @ inverse), 0))
        shares = totals[rated] / self._by_player(at_stake * seated)[rated]
        least = np.array([least_elo_error(share, self._rotations) for share in shares])
        # The mean, from which ratings are measured, follows each player a part of the way.
        errors[rated] = np.maximum(errors[rated], least * (1 - 1 / rated.sum()))
        return [
            (_tidy(_ELO * log), _tidy(error) if self._rotations > 1 else None)
            if finite
            else (None, None)
            for finite, log, error in zip(rated, logs, errors, strict=True)
        ]

    def _comparable(self) -> NDArray[np.bool_]:
        """The largest group in which each took points from each, if only by way of others."""
        seats = self._tables.shape[1]
        reaches = self._by_pair(np.repeat(self._points[:, :, None], seats, axis=2)) > 0
        for middle in range(len(reaches)):
            reaches |= np.outer(reaches[:, middle], reaches[middle])
        groups = reaches & reaches.T
        largest: NDArray[np.bool_] = groups[groups.sum(axis=1).argmax()]
        return largest

    def _by_player(self, values: _Array) -> _Array:
        sums = np.zeros(len(self._products))
        np.add.at(sums, self._tables, values)
        return sums

    def _by_pair(self, values: _Array) -> _Array:
        sums = np.zeros(self._products.shape)
        np.add.at(sums, (self._tables[:, :, None], self._tables[:, None, :]), values)
        return sums


def _tidy(value: float) -> float:
    return round(float(value), 6) + 0.0  # never -0
