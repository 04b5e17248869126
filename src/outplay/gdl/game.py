"""A rule sheet as a game with the usual interface."""

import copy
import warnings
from collections.abc import Sequence
from typing import Self

from outplay.errors import IllegalMoveError, RulesError
from outplay.game import CHANCE, AnyGame, Estimate, Game, SharedSteps
from outplay.gdl import kif
from outplay.gdl.kif import KifError, Term
from outplay.gdl.machine import goal_number
from outplay.gdl.rulebook import Rulebook, open_rulebook
from outplay.gdl.sheet import DICE
from outplay.gdl.tables import table_for
from outplay.limits import MAX_MOVES
from outplay.position.notation import illegal_move
from outplay.rules.table import Rules, SuppliesRules
from outplay.values import tidy

_MOST_FLUENTS_SHOWN = 200


class GdlGame(Game[str], SharedSteps, SuppliesRules):
    """Moves are KIF text. In each step, the roles that have a real choice move in turn.

    `player` is a role's number in `roles`. The state changes once the last of them has moved, and
    no player is shown the others' moves before that.
    """

    def __init__(self, text: str, source: str = "the rule sheet", *, ground: bool = True) -> None:
        self._book: Rulebook = open_rulebook(text, source, ground)
        if DICE in self._book.sheet.roles:
            warnings.warn(
                f"{source}: the role {DICE} is taken for a player who chooses. Only outplay ggp "
                "treats it as dice, as a game manager does.",
                stacklevel=2,
            )
        self._arrive(self._book.reasoner.initial)

    @classmethod
    def _of(cls, book: Rulebook) -> Self:
        game = cls.__new__(cls)
        game._book = book
        game._arrive(book.reasoner.initial)
        return game

    def _arrive(self, state: object) -> None:
        self._state, self._unseen = state, 0
        self._over, self._legal = self._book.reasoner.prospects(state)
        self._joint = tuple(moves[0] if len(moves) == 1 else None for moves in self._legal)
        busy = [role for role, move in enumerate(self._joint) if move != self._book.idle[role]]
        self.player = self._next_chooser() if None in self._joint else (busy or [0])[0]
        self._book.simultaneous |= not self._over and self._book.choosers(self._legal) > 1

    def _next_chooser(self) -> int:
        """Dice come last, so that no player sees them before it chooses."""
        undecided = (role for role, move in enumerate(self._joint) if move is None)
        return next((role for role in undecided if role != self._book.dice), CHANCE)

    @property
    def _mover(self) -> int:
        """The role that `player` stands for."""
        dice = self._book.dice
        return dice if self.player == CHANCE and dice is not None else self.player

    @property
    def roles(self) -> list[str]:
        return list(self._book.roles)

    @property
    def players(self) -> int:  # type: ignore[override]
        return len(self._book.roles)

    def legal_moves(self) -> tuple[str, ...]:
        return self.moves_of(self._mover)

    def moves_of(self, role: int) -> tuple[str, ...]:
        self._require_moves()
        return self._legal[role]

    def _require_moves(self) -> None:
        for name, moves in zip(self._book.roles, self._legal, strict=True):
            if not moves:
                raise self._error(f"{name} has no legal move, but the state isn't terminal")
            if len(moves) > MAX_MOVES:
                raise self._error(f"{name} has more than {MAX_MOVES:,} moves, which is the limit")

    def play(self, move: str) -> None:
        legal = () if self._over else self.legal_moves()
        if move not in legal:
            raise illegal_move(str(move), [(name, name) for name in legal])
        joint = (*self._joint[: self._mover], move, *self._joint[self._mover + 1 :])
        if None in joint:
            self._joint, self._unseen = joint, self._unseen + 1
            self.player = self._next_chooser()
        else:
            self._arrive(self._book.reasoner.following(self._state, list(map(str, joint))))

    def play_joint(self, moves: Sequence[str]) -> None:
        """Take a whole step, given each role's move as KIF text, in any case."""
        self._play_joint([_one_term(move) for move in moves], "")

    def is_over(self) -> bool:
        return self._over

    def payoff(self, player: int) -> float:
        if player == self._book.dice:  # sheets often give it no goal
            return 0
        name, values = self._book.roles[player], self._book.reasoner.goals(self._state)[player]
        if not values:
            raise self._error(f"{name} has no goal in a terminal state")
        if len(values) > 1:
            raise self._error(f"{name} has several goals at once: {', '.join(values)}")
        if (number := goal_number(values[0])) is None:
            raise self._error(f"the goal of {name} is {values[0]}, which is not a number")
        return tidy(number)

    def predicates(self) -> list[str]:
        """The fluents that are true."""
        return self._book.reasoner.fluents(self._state)

    def position_key(self) -> tuple[object, ...]:
        return self._state, self._joint, self.player

    def __str__(self) -> str:
        rows: dict[str, list[str]] = {}
        for fluent in self.predicates():
            words = fluent.strip("()").split()
            rows.setdefault(" ".join(words[: 2 if len(words) > 2 else 1]), []).append(fluent)
        return "\n".join(" ".join(row) for row in rows.values()) or "(no fluent is true)"

    def _shown_state(self) -> dict[str, list[tuple[str, ...]]]:
        """The words of each true fluent, by its relation."""
        state: dict[str, list[tuple[str, ...]]] = {}
        for fluent in self.predicates():
            relation, *words = fluent.replace("(", " ").replace(")", " ").split()
            state.setdefault(relation, []).append(tuple(words))
        return state

    def __deepcopy__(self, memo: object) -> Self:
        return copy.copy(self)  # no part of it is changed in place

    def _error(self, cause: str) -> RulesError:
        fluents = self.predicates()
        more = " ..." if len(fluents) > _MOST_FLUENTS_SHOWN else ""
        state = " ".join(fluents[:_MOST_FLUENTS_SHOWN]) + more or "empty"
        return KifError(self._book.sheet.source, None, f"{cause}. The state is {state}")

    def _rules(self, game: AnyGame, estimate: Estimate | None, compile: bool) -> Rules:
        return table_for(self, estimate, compile)

    def _unseen_moves(self) -> int:
        return self._unseen

    def _restart_step(self, player: int) -> None:
        self._arrive(self._state)
        self.player = player

    def _play_steps(self, text: str) -> list[str]:
        """Each step is a joint move in role order, or just the mover's move."""
        played: list[str] = []
        try:
            forms = kif.read(text.replace(",", " ") if "," not in self._spelling() else text, "")
        except KifError as error:
            raise IllegalMoveError(f"the moves {text[:80]!r}{error}") from None
        for number, (term, _) in enumerate(forms, 1):
            where = f" (step {number})"
            if found := self._matching(term, self._mover):
                self.play(found)
                played.append(found)
            elif not self._over and isinstance(term, tuple) and self._looks_joint(term):
                played += self._play_joint(term, where)
            else:
                legal = () if self._over else self.legal_moves()
                raise illegal_move(kif.written(term), [(name, name) for name in legal], where)
        return played

    def _spelling(self) -> str:
        return "".join(self._book.sheet.spellings)

    def _looks_joint(self, term: tuple[Term, ...]) -> bool:
        return any(isinstance(item, tuple) for item in term[:1]) or any(
            self._matching(item, role) for role, item in enumerate(term[: self.players])
        )

    def _matching(self, term: Term, role: int) -> str | None:
        wanted = kif.written(kif.folded(term))
        legal = () if self._over else self.moves_of(role)
        return next((move for move in legal if move.lower() == wanted), None)

    def _play_joint(self, terms: Sequence[Term], where: str) -> list[str]:
        typed, roles = kif.written(tuple(terms)), self._book.roles
        if self._over:
            raise illegal_move(typed, [], where)
        if len(terms) != len(roles):
            raise IllegalMoveError(
                f"{typed!r}{where} must have a move for each of {', '.join(roles)}"
            )
        joint = [self._matching(term, role) for role, term in enumerate(terms)]
        if None in joint:
            role = joint.index(None)
            offered = [(name, name) for name in self._legal[role]]
            raise illegal_move(kif.written(terms[role]), offered, f" for {roles[role]}{where}")
        self._arrive(self._state)
        played: list[str] = []
        while not played or self._unseen:
            played.append(str(joint[self._mover]))
            self.play(played[-1])
        return played


def _one_term(text: str) -> Term:
    forms = kif.read(text, f"the move {text[:80]!r}")
    return forms[0].term if len(forms) == 1 else tuple(form.term for form in forms)
