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
  return { game, options: options ?? usual, deal: null, moves, ply: moves.length, paused: false };
}

function positionAt(ply) {
  const { game, options, deal, seats, moves } = state;
  const people = seats.length ? seats.flatMap((name, seat) => (name === "human" ? [seat] : [])) : [0];
  return { game, options, moves: moves.slice(0, ply), people, ...(deal && { deal }) };
}

const keyAt = (ply) => JSON.stringify({ ...positionAt(ply), people: undefined });

/** Of a game with secrets, only what the person whose view it is could work out. */
const mayAnalyse = ({ secrets, viewer }, mover) => Number.isInteger(mover) && (!secrets || (viewer ?? mover) === mover);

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
    if (mustHandOver(view)) await handOver(view.viewer, signal);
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

function mustHandOver({ viewer, turn }) {
  const before = shown?.view.viewer ?? shown?.view.turn;
  const people = state.seats.filter((seat) => seat === "human").length;
  return people > 1 && viewer !== null && viewer === turn && shown?.state.game === state.game && before !== viewer;
}

/** People who share a screen must not see each other's cards. */
function handOver(seat, signal) {
  const dialog = byId("handover");
  dialog.querySelector("p").textContent = `It is player ${seat}'s turn. The others should look away.`;
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => (signal.aborted ? reject(signal.reason) : resolve());
    signal.addEventListener("abort", () => dialog.close());
  });
}

function accept(view, newPage) {
  const seats = Array.from({ length: view.players }, (_, n) => state.seats[n] ?? (n ? "auto" : "human"));
  state = { ...state, seats, deal: view.deal, moves: view.moves, ply: view.ply };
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
  const unseen = mayAnalyse(view, view.turn) ? "Looking …" : "Only your own turns are analysed.";
  showNoValues({ over: "The game is over.", chance: "The dice decide." }[view.turn] ?? unseen);
  if (view.payoffs && view.teams.length === 2) {
    const [first, second] = view.teams.map((team) => team.reduce((sum, seat) => sum + view.payoffs[seat], 0) / team.length);
    const standing = (1 + Math.sign(first - second)) / 2;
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

async function fillGraph(view, signal) {
  for (const [other, mover] of view.movers.entries()) {
    const missing = mayAnalyse(view, mover) && other !== view.ply && !points.has(keyAt(other));
    if (missing) await analyse(other, GLANCE_SECONDS, signal);
  }
}

async function study(view, signal) {
  if (!state.analysing) return;
  const here = mayAnalyse(view, view.turn) && analyse(view.ply, STUDY_SECONDS, signal);
  await Promise.all([here, fillGraph(view, signal)]);
}

async function moveAutomatically(view, signal) {
  const { turn, ply } = view;
  const pause = new Promise((resolve) => setTimeout(resolve, SHORTEST_TURN_MS));
  if (state.analysing && mayAnalyse(view, turn)) await analyse(ply, GLANCE_SECONDS, signal);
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
