// The value over the game. A point is { player, standing, proven, text }.

import { byId, refill, svg } from "./dom.js";

const [WIDTH, HEIGHT, MARGIN] = [320, 124, 8];
const CAPTION = 20; // kept free above and below the lines
const FEWEST_PLIES = 10;

/** `points` has one for each ply, or a gap. With two players or teams, all share player 0's line. */
export function drawGraph(points, { teams, ply: current }, goTo) {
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
    svg("circle", { class: proven ? "proven" : "guess", cx, cy, r: points.length > 50 ? 1.8 : 3, onclick: () => goTo(ply) },
      svg("title", {}, `After ${ply} moves, for player ${player}: ${text}`));
  const [top, bottom] = players === 2 ? teams.map((team) => `${team.length > 1 ? "Team" : "Player"} ${team.join("+")} ahead`) : ["Better", "Worse"];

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
