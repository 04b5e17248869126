// Kalah with three pits of three seeds, step for step as one writes it in Python with lists.
#include "playouts.h"

constexpr int N = 3, SEEDS = 3, HOLES = 2 * N + 2;

struct Kalah {
    uint8_t board[HOLES] = {SEEDS, SEEDS, SEEDS, 0, SEEDS, SEEDS, SEEDS, 0};
    int player = 0;

    int store(int who) const { return N + who * (N + 1); }
    const uint8_t *side(int who) const { return board + who * (N + 1); }

    int sum(const uint8_t *pits) const {
        int total = 0;
        for (int i = 0; i < N; i++) total += pits[i];
        return total;
    }

    int legal_moves(int *moves) const {
        int count = 0;
        for (int i = 0; i < N; i++)
            if (side(player)[i] > 0) moves[count++] = i;
        return count;
    }

    void play(int move) {
        const int mine = store(player), theirs = store(1 - player);
        int pos = mine - N + move, hand = board[pos];
        board[pos] = 0;
        while (hand) {
            pos = (pos + 1) % HOLES;
            if (pos != theirs) {
                board[pos]++;
                hand--;
            }
        }
        if (pos == mine) return;
        const int opposite = 2 * N - pos;
        if (mine - N <= pos && pos < mine && board[pos] == 1 && board[opposite]) {
            board[mine] += board[opposite] + 1;
            board[pos] = board[opposite] = 0;
        }
        player = 1 - player;
    }

    bool is_over() const { return sum(side(0)) == 0 || sum(side(1)) == 0; }
    int payoff(int who) const { return board[store(who)] + sum(side(who)); }
};

int main(int, char **arguments) { return run<Kalah>(arguments); }
