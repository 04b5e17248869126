// Lines of play that were set aside for a variation, and the way back to each.

import { byId, html, refill } from "./dom.js";

const MOST_LINES = 4;

const isStartOf = (start, line) => start.every((name, ply) => name === line[ply]);

/** The lines to keep when `next` replaces the present moves. The first, the game itself, always stays. */
export function setAside({ moves, lines }, next) {
  const isNew = !lines.some((line) => isStartOf(moves, line));
  const all = [...lines, ...(isNew ? [moves] : [])];
  const kept = all.filter((line, index) => !isStartOf(line, next) || (index === 0 && all.length > 1));
  return kept.length > MOST_LINES ? kept.toSpliced(1, 1) : kept;
}

export function showLines({ moves, lines }, choose) {
  const button = (line, index) => !isStartOf(line, moves) &&
    html("button", { "data-key": index, onclick: () => choose(line) }, index ? `Variation ${index}` : "Back to the game");
  refill(byId("lines"), lines.map(button));
}
