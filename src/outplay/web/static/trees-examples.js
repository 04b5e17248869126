// Small trees that each show one thing.

export const EXAMPLES = [
  { title: "Three levels", tree: "(((5 6) (7 4)) ((3 2) (8 9)) ((6 1) (9 7)))" },
  { title: "A first cut", tree: "((4 9 6) (3 8 7) (10 5 2))" },
  { title: "A deep cutoff", tree: "((6 8) (((4 9) (7 8)) ((9 8) (7 9))))" },
  { title: "Ties: try Strict", tree: "((5 7) (5 9) (8 5 6))" },
  { title: "Best order", tree: "(((7 5 3) (8 2 4) (9 1 6)) ((6 4 2) (7 9 3) (8 5 1)) ((5 3 1) (6 2 8) (9 4 7)))" },
  { title: "Scout searches again", algorithm: "scout", tree: "(((3 2) (5 1)) ((6 4) (8 7)) ((2 1) (9 4)))" },
  {
    title: "An outline with names",
    tree: "Start\n  Attack\n    Block: 2\n    Counter: -1.5\n  Defend\n    Push: 1\n    Wait: 3\n  Gamble\n    Call: -inf\n    Fold: 10\n",
  },
];
