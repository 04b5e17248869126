// The position, and choosing a move by its cells or by its button.

import { byId, classes, html, refill, svg } from "./dom.js";
import { drawPanel } from "./panel.js";
import { drawRace } from "./race.js";
import { styleOf } from "./styles.js";
import { moveLabel } from "./words.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const LARGEST_CELL = 150; // pixels

export class Board {
  #view = null;
  #legal = [];
  #clicked = []; // the cells of a move begun
  #cursor = null; // the cell that Tab reaches
  #best = null;
  #play;

  constructor(play) {
    this.#play = play;
    byId("board").addEventListener("keydown", (event) => this.#onKey(event));
  }

  show(view, mayMove) {
    const before = this.#view?.board?.rows;
    this.#view = view;
    this.#legal = mayMove ? view.legal : [];
    this.#clicked = [];
    this.#best = null;
    this.#draw(before);
  }

  /** Mark the cells of the move with this name. */
  suggest(name) {
    this.#best = name;
    const cells = this.#view.legal.find((move) => move.name === name)?.cells.map(String) ?? [];
    for (const cell of byId("board").querySelectorAll(".cell")) {
      cell.classList.toggle("best", cells.includes(cell.dataset.key));
    }
  }

  #begunWith(clicked) {
    return this.#legal.filter((move) => clicked.every((key, n) => `${move.cells[n]}` === key));
  }

  #click(row, column) {
    let key = `${row},${column}`;
    this.#cursor = key;
    if (styleOf(this.#view).wholeColumns) {
      key = `${this.#legal.find((move) => move.cells[0]?.[1] === column)?.cells[0]}`;
    }
    const again = this.#clicked.at(-1) === key ? [] : [[key]];
    const tries = [[...this.#clicked, key], ...again];
    this.#clicked = tries.find((clicked) => this.#begunWith(clicked).some((m) => m.cells.length)) ?? [];
    const [only, other] = this.#begunWith(this.#clicked);
    if (this.#clicked.length && !other && only.cells.length === this.#clicked.length) {
      this.#play(only.name);
    } else this.#draw();
  }

  #onKey(event) {
    const key = event.target.dataset.key;
    if (!key || event.altKey || event.metaKey) return;
    const [row, column] = key.split(",").map(Number);
    if (event.key === "Enter" || event.key === " ") this.#click(row, column);
    else if (event.key === "Escape") {
      this.#clicked = [];
      this.#draw();
    } else if (event.key in ARROWS) this.#step(event.target, row, column, ...ARROWS[event.key]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #step(from, row, column, down, right) {
    const { rows } = this.#view.board;
    do [row, column] = [row + down, column + right];
    while (rows[row]?.[column] === null);
    const to = byId("board").querySelector(`[data-key="${row},${column}"]`);
    if (!to) return;
    this.#cursor = to.dataset.key;
    [from.tabIndex, to.tabIndex] = [-1, 0];
    to.focus();
  }

  #draw(before) {
    const { board, text, secrets, panel, hint } = this.#view;
    byId("play").dataset.style = board?.style ?? "text";
    const mayPlay = (name) => this.#legal.some((move) => move.name === name);
    const facts = panel.length ? drawPanel(this.#view, mayPlay, this.#play) : null;
    if (!board) refill(byId("board"), facts ?? html("pre", { style: textSize(text, secrets) }, text));
    else refill(byId("board"), board.style === "race" ? drawRace(this.#view) : this.#grid(before));
    refill(byId("facts"), board && facts);
    byId("hint").textContent = hint;
    this.suggest(this.#best);
    this.#drawButtons();
  }

  /** Moves that have no cells, or that the cells clicked so far don't tell apart. */
  #drawButtons() {
    const group = byId("buttons");
    const moves = this.#begunWith(this.#clicked).filter((m) => m.cells.length === this.#clicked.length);
    const button = ({ name, label }) => html("button", { "data-key": name, onclick: () => this.#play(name) }, label ?? moveLabel(name));
    // While there are no buttons, the group holds the keyboard's place.
    const focused = group.contains(document.activeElement);
    refill(group, moves.map(button));
    if (focused && !(moves.length && group.querySelector(":focus"))) {
      const cell = this.#legal.length ? byId("board").querySelector('[tabindex="0"]') : null;
      (group.firstChild ?? cell ?? group).focus({ preventScroll: true });
    }
  }

  #grid(before) {
    const { board: { rows }, last } = this.#view;
    const style = styleOf(this.#view);
    const [height, width] = [rows.length, Math.max(...rows.map((row) => row.length))];
    const next = this.#begunWith(this.#clicked).map((move) => move.cells[this.#clicked.length]);
    const open = new Set(next.filter(Boolean).map(String));

    const drawCell = (mark, row, column) => {
      const [key, place] = [`${row},${column}`, { column, width }];
      const flags = {
        cell: true,
        odd: (height - row + column) % 2,
        open: open.has(key),
        chosen: this.#clicked.includes(key),
        last: last.some((cell) => `${cell}` === key),
        changed: before && before[row]?.[column] !== mark,
      };
      const attributes = {
        class: classes(flags),
        transform: `translate(${style.centre(row, column, width, height)})`,
        role: "button",
        tabindex: -1,
        "data-key": key,
        "aria-label": `${style.name(row, column, height)}: ${mark || "empty"}${flags.open ? ", playable" : ""}`,
        onclick: () => this.#click(row, column),
      };
      return svg("g", attributes,
        svg("rect", { class: "reach", x: -50, y: -29, width: 100, height: 58 }),
        style.shape("ground", place),
        mark ? svg("g", { class: "piece" }, style.piece(mark, place)) : svg("circle", { class: "dot", r: 9 }),
        svg("g", { transform: "scale(0.92)" }, style.shape("ring", place)),
        flags.last && svg("circle", { class: "spot", cx: style.spot[0], cy: style.spot[1], r: 10 }));
    };

    const cells = rows.flatMap((marks, row) =>
      marks.flatMap((mark, column) => (mark === null ? [] : drawCell(mark, row, column))));
    const withKey = (key) => cells.find((cell) => cell.dataset.key === key);
    (withKey(this.#cursor) ?? withKey([...open][0]) ?? cells[0])?.setAttribute("tabindex", 0);
    const bounds = style.bounds(height, width);
    const attributes = {
      class: classes({ grid: true, choosing: this.#clicked.length, crowded: open.size > 20 }),
      viewBox: bounds.join(" "),
      style: `max-width: ${(LARGEST_CELL * bounds[2]) / 100}px; --side: ${Math.max(height, width)}`,
      role: "group",
      "aria-label": "Board. Arrow keys choose a cell, and Enter plays it.",
    };
    return svg("svg", attributes, style.backdrop(height, width), cells);
  }
}

// A player's observation is a list of facts, and not a drawing, so its lines may wrap.
function textSize(text, wraps) {
  const lengths = text.split("\n").map((line) => line.length);
  const columns = Math.min(Math.max(...lengths, 1), wraps ? 44 : Infinity);
  const rows = lengths.reduce((sum, length) => sum + Math.max(Math.ceil(length / columns), 1), 0);
  return `--columns: ${columns}; --rows: ${rows}${wraps ? "; white-space: pre-wrap" : ""}`;
}
