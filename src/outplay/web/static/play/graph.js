// The value over the game. A point is { player, standing, proven, text }.

import { byId, refill, svg } from "./dom.js";
import { capitalised, roleInSentence } from "./words.js";

const [WIDTH, HEIGHT, MARGIN] = [320, 124, 8];
const CAPTION = 20; // kept free above and below the lines
const FEWEST_PLIES = 10;

/** `points` has one for each ply, or a gap. With two players or teams, all share player 0's line. */
export function drawGraph(points, { teams, roles, ply: current }, verdicts, goTo) {
  const players = teams.length;
  const sideOf = (seat) => teams.findIndex((team) => team.includes(seat));
  const x = (ply) => MARGIN + ((WIDTH - 2 * MARGIN) * ply) / Math.max(points.length - 1, FEWEST_PLIES);
  const y = (standing) => HEIGHT - CAPTION - (HEIGHT - 2 * CAPTION) * standing;
  const placed = points.flatMap((point, ply) => {
    if (!point) return [];
    const turned = players === 2 && sideOf(point.player) === 1;
    const at = [x(ply), y(turned ? 1 - point.standing : point.standing)];
    return { ...point, ply, at, series: turned ? 0 : sideOf(point.player) };
  });

  const lines = [...new Set(placed.map((point) => point.series))].map((series) => {
    const path = placed.filter((point) => point.series === series).map((point) => point.at);
    const area = [[path[0][0], y(0.5)], ...path, [path.at(-1)[0], y(0.5)]];
    const [endX, endY] = path.at(-1);
    return [
      players === 2 && svg("polygon", { class: "area", points: area.join(" ") }),
      svg("polyline", { class: "series", points: path.join(" "), "stroke-dasharray": series ? `${2 * series} 3` : null }),
      players > 2 && svg("text", { x: endX - 3, y: endY - 6 }, `${series}`),
    ];
  });
  const dot = ({ at: [cx, cy], ply, proven, player, text }) =>
    svg("circle", { class: `${proven ? "proven" : "guess"}${verdicts.get(ply - 1)?.better ? " mistake" : ""}`, cx, cy, r: points.length > 50 ? 1.8 : 3 },
      svg("title", {}, `After ${ply} moves, for ${roleInSentence(roles[player])}: ${text}`));
  // The whole graph is the target, and a click goes to the nearest position.
  byId("graph").onclick = ({ clientX }) => {
    const { left, width } = byId("graph").getBoundingClientRect();
    const ply = Math.round((((clientX - left) * WIDTH) / width - x(0)) / (x(1) - x(0)));
    goTo(Math.max(0, Math.min(ply, points.length - 1)));
  };
  const [top, bottom] = players === 2 ? teams.map((team) => `${team.length > 1 ? `Team ${team.join("+")}` : capitalised(roles[team[0]])} ahead`) : ["Better", "Worse"];

  refill(byId("graph"), svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-labelledby": "graph-title" },
    svg("path", { class: "axis", d: `M0 ${y(0.5)}H${WIDTH}M${x(current)} 0V${HEIGHT}` }),
    svg("text", { x: 12, y: 13 }, top),
    svg("text", { x: 12, y: HEIGHT - 6 }, bottom),
    lines,
    placed.map(dot),
  ));
}
