// Connect Four on a grid, step for step as one writes it in Python with lists.
#include "playouts.h"

constexpr int ROWS = 6, COLS = 7, EMPTY = 0, NOBODY = -1;

struct ConnectFour {
    int8_t grid[ROWS][COLS] = {};
    int player = 0, winner = NOBODY;

    int legal_moves(int *moves) const {
        int count = 0;
        for (int c = 0; c < COLS; c++)
            if (grid[0][c] == EMPTY) moves[count++] = c;
        return count;
    }

    void play(int col) {
        int row = ROWS - 1;
        while (row >= 0 && grid[row][col] != EMPTY) row--;
        if (row < 0) abort();
        grid[row][col] = player + 1;
        if (connects(row, col)) winner = player;
        player = (player + 1) % 2;
    }

    bool connects(int row, int col) const {
        const int disc = grid[row][col];
        const int directions[4][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}}, signs[2] = {1, -1};
        for (auto [dr, dc] : directions) {
            int count = 1;
            for (int sign : signs) {
                int r = row + sign * dr, c = col + sign * dc;
                while (0 <= r && r < ROWS && 0 <= c && c < COLS && grid[r][c] == disc) {
                    count++;
                    r += sign * dr;
                    c += sign * dc;
                }
            }
            if (count >= 4) return true;
        }
        return false;
    }

    bool is_over() const {
        if (winner != NOBODY) return true;
        for (int cell : grid[0])
            if (cell == EMPTY) return false;
        return true;
    }

    int payoff(int who) const { return winner == NOBODY ? 0 : winner == who ? 1 : -1; }
};

int main(int, char **arguments) { return run<ConnectFour>(arguments); }
