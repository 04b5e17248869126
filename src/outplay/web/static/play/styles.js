// How each `board_style` looks. A cell is 100 units wide, and is drawn around its own centre.

import { svg } from "./dom.js";

const OWNERS = new Map([["X", 0], ["O", 1]]);
const HEX_RADIUS = 100 / Math.sqrt(3);
const MOST_SEEDS_DRAWN = 22;

const letter = (column) => (column < 26 ? String.fromCharCode(97 + column) : "");
const range = (count) => [...Array(count).keys()];
const label = (x, y, text) => svg("text", { class: "label", x, y }, `${text}`);
const box = (kind, x, y, width, height, rx) => svg("rect", { class: kind, x, y, width, height, rx });

function lettering(mark) {
  const size = Math.min(56, 130 / [...mark].length);
  return svg("text", { class: "lettering", "font-size": size }, mark);
}

function stone(mark) {
  if (!OWNERS.has(mark)) return lettering(mark);
  const parts = [svg("circle", { r: 39 }), svg("circle", { class: "inlay", r: 25 })];
  return svg("g", { class: `stone p${OWNERS.get(mark)}` }, parts);
}

function pencilMark(mark) {
  if (mark === "X") return svg("path", { class: "pencil p0", d: "M-23-23 23 23M23-23-23 23" });
  return mark === "O" ? svg("circle", { class: "pencil p1", r: 26 }) : lettering(mark);
}

const squares = {
  centre: (row, column) => [100 * column, 100 * row],
  bounds: (height, width) => [-56, -56, 100 * width + 12, 100 * height + 12],
  backdrop: () => [],
  shape: (kind) => box(kind, -47, -47, 94, 94, 10),
  piece: stone,
  name: (row, column) => `row ${row + 1}, column ${column + 1}`,
  spot: [31, -31], // marks the last move
};

/** Squares with letters below and numbers to the left. */
function lettered(rowNumber, more) {
  return {
    ...squares,
    bounds: (height, width) => [-96, -64, 100 * width + 60, 100 * height + 60],
    backdrop: (height, width) => [
      box("frame", -60, -60, 100 * width + 20, 100 * height + 20, 14),
      range(width).map((column) => label(100 * column, 100 * height - 20, letter(column))),
      range(height).map((row) => label(-80, 100 * row, rowNumber(row, height))),
    ],
    shape: (kind) => box(kind, -50, -50, 100, 100, 0),
    name: (row, column, height) => `${letter(column)}${rowNumber(row, height)}`,
    ...more,
  };
}

const columns = {
  ...squares,
  wholeColumns: true,
  spot: [0, 0],
  bounds: (height, width) => [-66, -66, 100 * width + 32, 100 * height + 70],
  backdrop: (height, width) => [
    box("frame", -64, -64, 100 * width + 28, 100 * height + 28, 28),
    range(width).map((column) => label(100 * column, 100 * height - 14, column + 1)),
  ],
  shape: (kind) => svg("circle", { class: kind, r: 41 }),
};

const hexCentre = (row, column) => [100 * column + 50 * row, 1.5 * HEX_RADIUS * row];

function hexCorner([x, y], corner) {
  const angle = (corner * Math.PI) / 3;
  return [x + HEX_RADIUS * Math.sin(angle), y - HEX_RADIUS * Math.cos(angle)];
}

function hexEdge(owner, centres, corners) {
  const points = centres.flatMap((centre) => corners.map((corner) => hexCorner(centre, corner)));
  return svg("polyline", { class: `edge ${owner}`, points: points.join(" ") });
}

const hexEdges = (height, width, colours = ["", ""]) => [
  hexEdge(`p1 ${colours[1]}`, range(height).map((row) => hexCentre(row, 0)), [5, 4, 3]),
  hexEdge(`p1 ${colours[1]}`, range(height).map((row) => hexCentre(row, width - 1)), [0, 1, 2]),
  hexEdge(`p0 ${colours[0]}`, range(width).map((column) => hexCentre(0, column)), [5, 0, 1]),
  hexEdge(`p0 ${colours[0]}`, range(width).map((column) => hexCentre(height - 1, column)), [4, 3, 2]),
];

const hexagons = {
  ...lettered((row) => row + 1),
  spot: [0, 0],
  centre: hexCentre,
  bounds: (height, width) => [-120, -120, 100 * width + 50 * height + 50, 86.6 * height + 115],
  backdrop: (height, width) => [
    hexEdges(height, width),
    range(width).map((column) => label(100 * column, -98, letter(column))),
    range(height).map((row) => label(50 * row - 96, hexCentre(row, 0)[1] + 8, row + 1)),
  ],
  shape: (kind) =>
    svg("polygon", { class: kind, points: range(6).map((n) => hexCorner([0, 0], n)).join(" ") }),
};

function seeds(mark, store) {
  const drawn = range(Math.max(0, Math.min(parseInt(mark) || 0, MOST_SEEDS_DRAWN))).map((n) => {
    const [distance, angle] = [7.2 * Math.sqrt(n + 0.5), 2.4 * n]; // as in a sunflower
    const [cx, cy] = [distance * Math.cos(angle), distance * Math.sin(angle) * (store ? 2 : 1)];
    return svg("circle", { class: `seed shade${n % 3}`, cx, cy: cy - 16, r: 7 });
  });
  return svg("g", {}, drawn, svg("text", { class: "count", y: store ? 92 : 39 }, mark));
}

const isStore = ({ column, width }) => column === 0 || column === width - 1;

const pits = {
  ...squares,
  spot: [0, -56],
  centre: (row, column, width) => [100 * column, isStore({ column, width }) ? 66 : 132 * row],
  bounds: (height, width) => [-64, -128, 100 * width + 28, 388],
  backdrop: (height, width) => [
    box("frame", -62, -94, 100 * width + 24, 320, 52),
    range(Math.max(width - 2, 0)).map((pit) => [
      label(100 * (width - 2 - pit), -112, pit + 1),
      label(100 * (pit + 1), 244, pit + 1),
    ]),
    label(10, -112, "Player 1"),
    label(100 * width - 110, 244, "Player 0"),
  ],
  shape: (kind, place) =>
    isStore(place) ? box(kind, -43, -126, 86, 252, 43) : box(kind, -43, -60, 86, 120, 43),
  piece: (mark, place) => seeds(mark, isStore(place)),
};

const STYLES = {
  squares,
  marks: lettered((row) => row + 1, { piece: pencilMark, shape: squares.shape }),
  chequered: lettered((row, height) => height - row),
  discs: lettered((row) => row + 1),
  columns,
  hexagons,
  pits,
};

export const styleOf = (view) => (view.board.pieces ? found(view) : STYLES[view.board.style]);

const BLOCK_GAP = 16;

/** For a board that was found in the state, which says how its pieces look and what its lines are called. */
function found({ board: { style, pieces, row_labels: down, column_labels: across, block }, colours }) {
  const hues = colours.map((colour) => colour ?? "");
  const along = (index) => 100 * index + (block ? BLOCK_GAP * Math.floor(index / block) : 0);
  const margin = down.length ? 40 : 0;
  const base = {
    ...squares,
    centre: (row, column) => [along(column), along(row)],
    bounds: (height, width) => [-60 - margin, -60, along(width - 1) + 120 + margin, along(height - 1) + (across.length ? 160 : 120)],
    backdrop: (height) => [
      across.map((text, column) => label(along(column), along(height - 1) + 80, text)),
      down.map((text, row) => label(-80, along(row), text)),
    ],
    name: (row, column) => (/^[a-z]$/.test(across[column]) ? `${across[column]}${down[row]}` : squares.name(row, column)),
    piece(mark) {
      const { owner, label: text } = pieces[mark];
      if (owner === null && text) return lettering(text);
      const face = svg("text", { class: "face", "font-size": /^[♚-♟]$/.test(text) ? 58 : 44 / Math.sqrt([...text].length || 1) }, text && `${text}\ufe0e`);
      const side = owner === null ? "neutral" : `p${owner} ${hues[owner]}`;
      return svg("g", { class: `stone ${side}` }, svg("circle", { r: 39 }), text ? face : svg("circle", { class: "inlay", r: 25 }));
    },
  };
  const round = (kind) => svg("circle", { class: kind, r: 44 });
  const own = {
    chequered: {
      shape: (kind) => box(kind, -50, -50, 100, 100, 0),
      backdrop: (height, width) => [box("frame", -58, -58, 100 * width + 16, 100 * height + 16, 12), base.backdrop(height)],
    },
    columns: {
      ...columns,
      piece: base.piece,
      backdrop: (height, width) => [columns.backdrop(height, width)[0], across.map((text, column) => label(100 * column, 100 * height - 14, text))],
    },
    hexagons: {
      ...hexagons,
      piece: base.piece,
      name: base.name,
      backdrop: (height, width) => [
        hexEdges(height, width, hues),
        across.map((text, column) => label(100 * column, -98, text)),
        down.map((text, row) => label(50 * row - 96, hexCentre(row, 0)[1] + 8, text)),
      ],
    },
    pits: { ...pits, backdrop: (height, width) => pits.backdrop(height, width)[0] },
    triangle: {
      centre: (row, column, width) => [100 * column + 50 * (width - 1 - row), 90 * row],
      bounds: (height, width) => [-56, -56, 100 * width + 12, 90 * height + 22],
      shape: round,
      spot: [0, 0],
    },
    heaps: { shape: round, spot: [0, 0] },
  };
  return { ...base, ...own[style] };
}
