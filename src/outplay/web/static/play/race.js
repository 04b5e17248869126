// The style "race": a track for each player, and the last roll.

import { html, svg } from "./dom.js";

const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

function die(face) {
  const pips = Object.hasOwn(PIPS, face) ? PIPS[face] : null;
  const pip = (n) => svg("circle", { cx: 27 + 23 * (n % 3), cy: 27 + 23 * Math.floor(n / 3), r: 8 });
  return svg(
    "svg",
    { class: "die", viewBox: "0 0 100 100", role: "img", "aria-label": `Last roll: ${face ?? "none"}` },
    svg("rect", { x: 2, y: 2, width: 96, height: 96, rx: 20 }),
    pips ? pips.map(pip) : svg("text", { x: 50, y: 50 }, face ?? "?"),
  );
}

function track([banked, atStake, target], player) {
  const part = (kind, points) => html("span", { class: kind, style: `width: ${(100 * points) / target}%` });
  return html(
    "div",
    { class: `lane p${player}` },
    html("p", {}, `Player ${player}`, html("strong", {}, banked), atStake > 0 && `+ ${atStake} at stake`,
      html("span", { class: "muted" }, `of ${target}`)),
    html("div", { class: "track" }, part("banked", banked), part("at-stake", atStake)),
  );
}

export function drawRace({ board, moves, movers, ply }) {
  const lastRoll = moves[movers.slice(0, ply).lastIndexOf("chance")];
  return html("div", { class: "race" }, die(lastRoll), board.rows.map(track));
}
