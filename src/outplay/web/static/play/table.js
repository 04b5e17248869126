// What surrounds the board: whose turn it is, the players, and the moves so far.

import { byId, classes, html, refill } from "./dom.js";
import { capitalised, moveLabel, playerTitle, result } from "./words.js";

function status(view, seats, automatic) {
  const { turn, ending, ply, moves, roles } = view;
  if (ending) return result(view, seats);
  if (turn === "chance") return automatic ? "Rolling …" : "The dice are next";
  if (automatic) return `${playerTitle(seats[turn])} is thinking …`;
  if (ply < moves.length) return `After ${ply} of ${moves.length} moves`;
  const alone = seats.filter((seat) => seat === "human").length === 1;
  return alone && seats[turn] === "human" ? "Your move" : `${capitalised(roles[turn])} to move`;
}

function score({ payoffs, board }, seat) {
  if (payoffs) return `${Number(payoffs[seat].toPrecision(6))}`;
  if (board?.style !== "discs") return null;
  return `${board.rows.flat().filter((mark) => mark === "XO"[seat]).length}`;
}

function partners({ teams }, seat) {
  const others = teams.find((team) => team.includes(seat)).filter((other) => other !== seat);
  return others.length ? html("small", { class: "muted" }, `with ${others.join(", ")}`) : null;
}

export function showTable(view, { seats, paused }, automatic) {
  const { roles, colours } = view;
  byId("status").textContent = status(view, seats, automatic);
  byId("status").classList.toggle("result", Boolean(view.ending));
  byId("again").hidden = !view.finished;
  refill(byId("seats"), seats.map((name, seat) => html(
    "li",
    { "aria-current": view.turn === seat && "true" },
    html("span", { class: `token p${seat} ${colours[seat] ?? ""}` }, `${seat}`),
    roles[seat] !== `Player ${seat}` && html("b", {}, capitalised(roles[seat])),
    playerTitle(name),
    partners(view, seat),
    score(view, seat) && html("strong", {}, score(view, seat)),
  )));
  showControls(view, seats, paused);
}

/** `verdicts` are the review's, by ply. */
export function showHistory({ names, movers, ply, roles }, verdicts, goTo) {
  const entry = (name, index) => html("li", {}, html(
    "button",
    {
      class: classes({ roll: movers[index] === "chance", mistake: verdicts.get(index)?.better }),
      tabindex: -1, // the four buttons under the board serve the keyboard
      title: `Move ${index + 1}, by ${roles[movers[index]] ?? "the dice"}${verdicts.get(index)?.better ? ": a mistake" : ""}`,
      "aria-current": index + 1 === ply && "step",
      onclick: () => goTo(index + 1),
    },
    html("small", {}, `${index + 1}.`),
    moveLabel(name),
  ));
  const history = byId("history");
  refill(history, names.map(entry));
  history.scrollTop = (history.children[ply - 1]?.offsetTop ?? 0) - history.clientHeight / 2;
}

function showControls(view, seats, paused) {
  const { moves, ply } = view;
  // A button that is really disabled would drop the keyboard's place.
  const idle = { undo: !ply, first: !ply, back: !ply, forward: ply === moves.length, last: ply === moves.length };
  for (const [id, isIdle] of Object.entries(idle)) byId(id).setAttribute("aria-disabled", isIdle);
  byId("pause").textContent = paused ? "Resume" : "Pause";
  byId("pause").hidden = view.finished || (!paused && seats.every((seat) => seat === "human"));
  byId("values").style.setProperty("--moves", view.legal.length);
  byId("explain").querySelector("button").disabled = view.turn === "over" || view.secrets;
}
