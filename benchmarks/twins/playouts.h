// Random playouts of a Game, as `outplay bench` runs them. Prints states a second.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>

struct Stream {
    uint64_t count = 0;
    int below(int limit) {
        count += 0x1E3779B97F4A7C15;
        auto product = (unsigned __int128)(count ^ 0x2545F4914F6CDD1D) * (count ^ 0x5851F42D4C957F2D);
        uint64_t bits = uint64_t(product >> 64) ^ uint64_t(product);
        return int((unsigned __int128)bits * limit >> 64);
    }
};

template <class Game> int run(char **arguments) {
    const double seconds = atof(arguments[1]);
    Stream stream;
    long states = 0, playouts = 0, payoffs = 0;
    const clock_t start = clock();
    double spent = 0;
    while (spent < seconds) {
        for (int round = 0; round < 10000; round++, playouts++) {
            Game game;
            int moves[64];
            for (; !game.is_over(); states++)
                game.play(moves[stream.below(game.legal_moves(moves))]);
            payoffs += game.payoff(0);
        }
        spent = double(clock() - start) / CLOCKS_PER_SEC;
    }
    printf("%f %f %ld\n", states / spent, double(states) / playouts, payoffs);
    return 0;
}
