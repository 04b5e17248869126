"""Oh Hell: bid how many tricks you will take. Each is a point, and an exact bid is 10 more.

A card that is turned up names the trumps. Follow suit if you can. Player 0 bids and leads first,
and the last bid may not bring the total to the number of tricks.
"""

import random
from collections.abc import Iterator

from outplay import mix
from outplay.errors import OptionError
from outplay.game import Game

SUITS, RANKS = "CDSH", "23456789TJQKA"
CARDS = 52  # a card is 13 * suit + rank, and the move CARDS + n bids n
NAMES = tuple(rank + suit for suit in SUITS for rank in RANKS)
WHOLE_SUIT = (1 << 13) - 1  # a hand has a bit for each card, which is faster than a list
BONUS = 10


def cards_in(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


class OhHell(Game[int]):
    def __init__(self, players: int = 3, tricks: int = 17) -> None:
        if not 3 <= players <= 7:
            raise OptionError(f"players must be from 3 to 7, not {players}")
        if not 1 <= tricks <= (CARDS - 1) // players:
            raise OptionError(f"tricks must be from 1 to {(CARDS - 1) // players}, not {tricks}")
        self.players, self.tricks = players, tricks
        self.stock = random.sample(range(CARDS), CARDS)
        self.hands = [sum(1 << self.stock.pop() for _ in range(tricks)) for _ in range(players)]
        self.turned = self.stock.pop()
        self.bids: list[int] = []
        self.played: list[int] = []
        self.won = [0] * players
        self.voids = [0] * players  # the cards of each suit that the player has failed to follow
        self.led = self.to_beat = self.winning = 0  # in this trick; `led` is a whole suit
        self.player = 0

    def legal_moves(self) -> list[int]:
        if len(self.bids) < self.players:
            barred = self.tricks - sum(self.bids) if self.player == self.players - 1 else -1
            return [CARDS + bid for bid in range(self.tricks + 1) if bid != barred]
        hand = self.hands[self.player]
        return list(cards_in(hand & self.led or hand))

    def play(self, move: int) -> None:
        mover, self.player = self.player, (self.player + 1) % self.players
        if move >= CARDS:
            self.bids.append(move - CARDS)
            return
        self.hands[mover] ^= 1 << move
        self.played.append(move)
        suit, rank = divmod(move, 13)
        self.led = self.led or WHOLE_SUIT << 13 * suit
        follows = self.led >> move & 1
        self.voids[mover] |= 0 if follows else self.led
        power = rank + (26 if suit == self.turned // 13 else 13 * follows)
        if power > self.to_beat:
            self.to_beat, self.winning = power, mover
        if len(self.played) % self.players == 0:
            self.won[self.winning] += 1
            self.player, self.led, self.to_beat = self.winning, 0, 0

    def is_over(self) -> bool:
        return len(self.played) == self.players * self.tricks

    def payoff(self, player: int) -> int:
        return self.won[player] + (BONUS if self.won[player] == self.bids[player] else 0)

    def move_name(self, move: int) -> str:
        return f"bid {move - CARDS}" if move >= CARDS else NAMES[move]

    # Hidden information

    def observation(self, player: int) -> dict[str, object]:
        trick = len(self.played) - len(self.played) % self.players
        return {
            "hand": [NAMES[card] for card in cards_in(self.hands[player])],
            "trumps": NAMES[self.turned],
            "bids": list(self.bids),
            "won": list(self.won),
            "played": [NAMES[card] for card in self.played[:trick]],
            "on the table": [NAMES[card] for card in self.played[trick:]],
        }

    def redeal(self, player: int) -> None:
        others = [seat for seat in range(self.players) if seat != player]
        piles = [*(list(cards_in(self.hands[seat])) for seat in others), self.stock]
        voids = [*(self.voids[seat] for seat in others), 0]
        mix(*piles)
        while not respect(piles, voids):
            mix(*piles)
        for place, seat in enumerate(others):
            self.hands[seat] = sum(1 << card for card in piles[place])


def respect(piles: list[list[int]], voids: list[int]) -> bool:
    """Swap each card that its holder is known not to have. False if one has nowhere to go."""
    for place, pile in enumerate(piles):
        for index in range(len(pile) if voids[place] else 0):
            if voids[place] >> pile[index] & 1 and not swap(piles, voids, place, index):
                return False
    return True


def swap(piles: list[list[int]], voids: list[int], place: int, index: int) -> bool:
    pile, card = piles[place], piles[place][index]
    for other, void in zip(piles, voids, strict=True):
        for spot in range(0 if void >> card & 1 else len(other)):
            if not voids[place] >> other[spot] & 1:
                pile[index], other[spot] = other[spot], card
                return True
    return False
