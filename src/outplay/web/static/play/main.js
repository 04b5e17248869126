// The course of a game. Every change goes through `update`, which ends whatever was running.

import { readAddress, writeAddress } from "./address.js";
import { showNoValues, showValues } from "./analysis.js";
import { Board } from "./board.js";
import { byId } from "./dom.js";
import { drawGraph } from "./graph.js";
import { ask, search } from "./server.js";
import { chosenOptions, showGames, showPlayers } from "./setup.js";
import { showTable } from "./table.js";

const [GLANCE_SECONDS, STUDY_SECONDS] = [0.25, 8];
const SHORTEST_TURN_MS = 300; // so that the eye can follow

const catalogue = await ask("catalogue");
const board = new Board(play);
const points = new Map(); // the graph's, by position
let state = { seats: [], time: 1, analysing: true, ...newGame(catalogue.games[0].name) };
let shown = null; // the last state that the server accepted, and its view
let running = new AbortController();
let slowness = "";

function newGame(game, options) {
  const offer = catalogue.games.find(({ name }) => name === game) ?? { options: {}, moves: [] };
  const usual = Object.fromEntries(Object.entries(offer.options).map(([name, value]) => [name, `${value}`]));
  const moves = !options || JSON.stringify(options) === JSON.stringify(usual) ? offer.moves : [];
  return { game, options: options ?? usual, moves, ply: moves.length, paused: false };
}

function positionAt(ply) {
  return { game: state.game, options: state.options, moves: state.moves.slice(0, ply) };
}

const keyAt = (ply) => JSON.stringify(positionAt(ply));

function showError(message) {
  byId("error").textContent = message;
  byId("error").hidden = !message;
}

async function update(changes, { newPage = false } = {}) {
  running.abort();
  const { signal } = (running = new AbortController());
  state = { ...state, ...changes };
  try {
    const view = await ask("position", { ...positionAt(Infinity), ply: state.ply }, signal);
    accept(view, newPage);
    await (isAutomatic(view) ? moveAutomatically(view, signal) : study(view, signal));
  } catch (error) {
    if (signal.aborted) return;
    running.abort();
    // Stay at the last good position, and let a person decide what happens next.
    if (shown) {
      state = { ...shown.state, paused: isAutomatic(shown.view, shown.state) || shown.state.paused };
      draw(shown.view);
      showNoValues("Stopped.");
    }
    showError(error.message);
  }
}

function accept(view, newPage) {
  const seats = Array.from({ length: view.players }, (_, n) => state.seats[n] ?? (n ? "auto" : "human"));
  state = { ...state, seats, moves: view.moves, ply: view.ply };
  const before = shown?.state;
  shown = { state, view };
  if (before?.options !== state.options) showGames(catalogue, state);
  if (before?.game !== state.game) slowness = "";
  if (`${before?.seats} ${before?.time}` !== `${seats} ${state.time}`) {
    showPlayers(catalogue, state, (chosen) => update({ seats: chosen }));
  }
  // A new game gets its own entry, so that the browser's Back button finds the old one.
  history[newPage ? "pushState" : "replaceState"](null, "", writeAddress(state));
  showError("");
  draw(view);
}

function isAutomatic({ turn, ply, moves }, { paused, seats } = state) {
  return !paused && ply === moves.length && turn !== "over" && seats[turn] !== "human";
}

function draw(view) {
  const automatic = isAutomatic(view);
  board.show(view, !automatic);
  showTable(view, state, automatic, goTo);
  byId("note").textContent = slowness;
  byId("analysing").checked = state.analysing;
  byId("findings").hidden = !state.analysing;
  byId("explain").elements.position.value = keyAt(view.ply);
  showNoValues({ over: "The game is over.", chance: "The dice decide." }[view.turn] ?? "Looking …");
  if (view.payoffs && view.players === 2) {
    const standing = (1 + Math.sign(view.payoffs[0] - view.payoffs[1])) / 2;
    points.set(keyAt(view.ply), { player: 0, standing, proven: true, text: view.ending });
  }
  redrawGraph();
}

function redrawGraph() {
  const known = Array.from({ length: state.moves.length + 1 }, (_, ply) => points.get(keyAt(ply)));
  drawGraph(known, shown.view, goTo);
}

function tell({ status, slow }) {
  if (slow) slowness = `These rules run in CPython, one search at a time: ${slow}`;
  byId("note").textContent = status || slowness;
}

async function analyse(ply, time, signal) {
  const take = (values, unfinished) => {
    const [best] = values.moves;
    if (!best) return;
    const point = { ...best, player: values.player, proven: best.value_kind === "margin" };
    if (point.proven || !points.get(keyAt(ply))?.proven) points.set(keyAt(ply), point);
    redrawGraph();
    if (ply !== state.ply) return;
    const automatic = isAutomatic(shown.view);
    showValues(values, unfinished, automatic ? () => {} : play);
    if (!automatic) board.suggest(best.name);
  };
  const listen = (event) => (event.progress ? take(event.progress, true) : tell(event));
  take(await search("analysis", { ...positionAt(ply), time }, signal, listen), false);
  tell({});
}

async function fillGraph({ ply, movers }, signal) {
  for (const [other, mover] of movers.entries()) {
    const missing = mover !== "chance" && other !== ply && !points.has(keyAt(other));
    if (missing) await analyse(other, GLANCE_SECONDS, signal);
  }
}

async function study(view, signal) {
  if (!state.analysing) return;
  const here = Number.isInteger(view.turn) && analyse(view.ply, STUDY_SECONDS, signal);
  await Promise.all([here, fillGraph(view, signal)]);
}

async function moveAutomatically({ turn, ply }, signal) {
  const pause = new Promise((resolve) => setTimeout(resolve, SHORTEST_TURN_MS));
  if (state.analysing && turn !== "chance") await analyse(ply, GLANCE_SECONDS, signal);
  const request = { ...positionAt(ply), player: state.seats[turn], time: state.time };
  const name = await search("move", request, signal, tell);
  await pause;
  if (!signal.aborted) play(name);
}

function play(name) {
  const { moves, ply } = shown.view; // not `state`, so that a double click makes one move
  update({ moves: [...moves.slice(0, ply), name], ply: ply + 1 });
}

function goTo(ply) {
  if (ply >= 0 && ply <= state.moves.length && ply !== state.ply) update({ ply });
}

/** Take back the last move that a person chose; with no such move, the last move. */
function undo() {
  if (!shown || !state.ply) return;
  const chosen = shown.view.movers.slice(0, state.ply).findLastIndex((seat) => state.seats[seat] === "human");
  const ply = chosen < 0 ? state.ply - 1 : chosen;
  update({ moves: state.moves.slice(0, ply), ply, paused: state.paused || chosen < 0 });
}

function openAddress() {
  try {
    const given = readAddress(location.hash);
    update({ ...newGame(given.game ?? catalogue.games[0].name), ply: null, ...given });
  } catch (error) {
    showError(error.message);
  }
}

const clicks = {
  undo,
  first: () => goTo(0),
  back: () => goTo(state.ply - 1),
  forward: () => goTo(state.ply + 1),
  last: () => goTo(state.moves.length),
  pause: () => update({ paused: !state.paused }),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
byId("analysing").onchange = ({ target }) => update({ analysing: target.checked });
byId("time").onchange = ({ target }) => update({ time: Number(target.value) });
byId("game").onchange = ({ target }) => update(newGame(target.value), { newPage: true });
byId("setup").onsubmit = (event) => {
  event.preventDefault();
  update(newGame(byId("game").value, chosenOptions()), { newPage: true });
};
addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.altKey || event.metaKey) return;
  ({ ArrowLeft: clicks.back, ArrowRight: clicks.forward })[event.key]?.();
});
addEventListener("hashchange", openAddress);
addEventListener("pagehide", () => running.abort());
addEventListener("pageshow", (event) => event.persisted && update({}));

showGames(catalogue, state);
openAddress();
