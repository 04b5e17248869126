// Small trees that each show one thing.

export const EXAMPLES = [
  { title: "Three levels", tree: "(((5 6) (7 4)) ((3 2) (8 9)) ((6 1) (9 7)))" },
  { title: "A first cut", tree: "((4 9 6) (3 8 7) (10 5 2))" },
  { title: "A deep cutoff", tree: "((6 8) (((4 9) (7 8)) ((9 8) (7 9))))" },
  { title: "Ties: try Strict", tree: "((5 7) (5 9) (8 5 6))" },
  { title: "Best order", tree: "(((7 5 3) (8 2 4) (9 1 6)) ((6 4 2) (7 9 3) (8 5 1)) ((5 3 1) (6 2 8) (9 4 7)))" },
  { title: "Scout searches again", algorithm: "scout", tree: "(((3 2) (5 1)) ((6 4) (8 7)) ((2 1) (9 4)))" },
  { title: "Dice", algorithm: "minimax", tree: "MAX(CHANCE(0.9: 10, 0.1: 0) CHANCE(1/3: MIN(12 15), 2/3: MIN(9 6)) MIN(4 6))" },
  { title: "Three players", algorithm: "maxn", tree: "((((1,2,6) (4,2,3)) ((6,1,2) (7,4,1))) (((5,1,1) (2,5,2)) ((7,7,1) (5,4,5))))" },
  { title: "Monte Carlo search", algorithm: "mcts", rounds: 12, tree: "(((1 0) (1 1)) ((0 0) (1 0)) ((0 1) (0 0)))" },
  {
    title: "MAST: one move in many places", algorithm: "mcts", policy: "mast",
    tree: "(a(b(c=1 d=0) c(b=0 d=0)) b(a(c=1 d=0) d(a=0 c=1)) d(a(b=0 c=1) b(a=0 c=0)))",
  },
  {
    title: "PAST: 20/31 against 25/52", algorithm: "mcts", policy: "past", prior: "P=20/31, Q=25/52", rounds: 4, seed: 1,
    tree: "(@P: (@P: 1 0) @Q: (@Q: 0 1))",
  },
  {
    title: "An outline with names",
    tree: "Start\n  Attack\n    Block: 2\n    Counter: -1.5\n  Defend\n    Push: 1\n    Wait: 3\n  Gamble\n    Call: -inf\n    Fold: 10\n",
  },
];
