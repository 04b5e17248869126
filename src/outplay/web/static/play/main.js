// The course of a game. Every change goes through `update`, which ends whatever was running.

import { readAddress, writeAddress } from "./address.js";
import { showNoValues, showValues } from "./analysis.js";
import { Board } from "./board.js";
import { byId, onChoice } from "./dom.js";
import { drawGraph } from "./graph.js";
import { setAside, showLines } from "./lines.js";
import { Review } from "./review.js";
import { ask, search } from "./server.js";
import { chosenOptions, showGames, showOptions, showPlayers } from "./setup.js";
import { showHistory, showTable } from "./table.js";
import { roleInSentence } from "./words.js";

const [GLANCE_SECONDS, STUDY_SECONDS] = [0.25, 8];
const SHORTEST_TURN_MS = 300; // so that the eye can follow

const catalogue = await ask("catalogue");
const board = new Board(play);
const review = new Review(noteVerdict, goTo);
const points = new Map(); // the graph's, by position
let state = { seats: [], time: 1, analysing: true, ...newGame(catalogue.games[0].name) };
let shown = null; // the last state that the server accepted, and its view
let running = new AbortController();
let slowness = "";
let hasJustMoved = false;

function newGame(game, options) {
  const offer = catalogue.games.find(({ name }) => name === game) ?? { options: {}, moves: [] };
  const usual = Object.fromEntries(Object.entries(offer.options).map(([name, value]) => [name, `${value}`]));
  const moves = !options || JSON.stringify(options) === JSON.stringify(usual) ? offer.moves : [];
  return { game, options: options ?? usual, deal: null, moves, ply: moves.length, paused: false, lines: [] };
}

function positionAt(ply) {
  const { game, options, deal, seats, moves } = state;
  const people = seats.length ? seats.flatMap((name, seat) => (name === "human" ? [seat] : [])) : [0];
  return { game, options, moves: moves.slice(0, ply), people, ...(deal && { deal }) };
}

const keyAt = (ply) => JSON.stringify({ ...positionAt(ply), people: undefined });

/** Of a game with secrets, only what the person whose view it is could work out. */
const mayAnalyse = ({ secrets, viewer }, mover) => Number.isInteger(mover) && (!secrets || (viewer ?? mover) === mover);

/** `retry` is offered if the server may come back. */
function showError({ message, unreachable } = {}, retry = null) {
  byId("error").firstChild.textContent = message;
  byId("error").hidden = !message;
  byId("retry").hidden = !unreachable;
  byId("retry").onclick = retry;
}

async function update(changes, { newPage = false, fromAddress = false, notice = null } = {}) {
  running.abort();
  const { signal } = (running = new AbortController());
  const wanted = (state = { ...state, ...changes });
  try {
    const view = await ask("position", { ...positionAt(Infinity), ply: state.ply }, signal);
    if (mustHandOver(view)) await handOver(view.roles[view.viewer], signal);
    accept(view, newPage);
    if (notice) showError(notice);
    await (isAutomatic(view) ? moveAutomatically(view, signal) : study(view, signal));
  } catch (error) {
    if (signal.aborted) return;
    running.abort();
    if (fromAddress && error.playable !== undefined) {
      const message = `The address has an illegal move, so the game is shown up to there. In it, ${error.message}`;
      const moves = wanted.moves.slice(0, error.playable);
      return update({ moves, ply: null, paused: true }, { notice: { message } });
    }
    if (fromAddress && !shown) showGames(catalogue, { game: state.game, options: {} });
    // Stay at the last good position, and let a person decide what happens next.
    if (shown) {
      state = { ...shown.state, paused: isAutomatic(shown.view, shown.state) || shown.state.paused };
      draw(shown.view);
      showNoValues("Stopped.");
    }
    showError(error, () => update(wanted, { newPage }));
  }
}

function mustHandOver({ viewer, turn }) {
  const before = shown?.view.viewer ?? shown?.view.turn;
  const people = state.seats.filter((seat) => seat === "human").length;
  return people > 1 && viewer !== null && viewer === turn && shown?.state.game === state.game && before !== viewer;
}

/** People who share a screen must not see each other's cards. */
function handOver(role, signal) {
  const dialog = byId("handover");
  dialog.querySelector("p").textContent = `It is ${roleInSentence(role)}'s turn. The others should look away.`;
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => (signal.aborted ? reject(signal.reason) : resolve());
    signal.addEventListener("abort", () => dialog.close());
  });
}

function accept(view, newPage) {
  // A player chosen for the last game may not be able to play this one.
  const seatFor = (name, seat) => (name === "human" || view.offered.includes(name) ? name : name || seat ? "auto" : "human");
  const seats = Array.from({ length: view.players }, (_, seat) => seatFor(state.seats[seat], seat));
  state = { ...state, seats, deal: view.deal, moves: view.moves, ply: view.ply };
  const before = shown?.state;
  shown = { state, view };
  if (before?.options !== state.options) showGames(catalogue, state);
  if (before?.game !== state.game) slowness = "";
  if (`${before?.game} ${before?.seats} ${before?.time}` !== `${state.game} ${seats} ${state.time}`) {
    showPlayers(view, state, (seat, name) => update({ seats: state.seats.with(seat, name) }));
  }
  // A new game gets its own entry, so that the browser's Back button finds the old one.
  history[newPage ? "pushState" : "replaceState"](null, "", writeAddress(state));
  showError();
  review.follow(view.finished && state.analysing ? positionAt(Infinity) : null);
  draw(view);
  if (newPage) byId("picker").scrollIntoView({ block: "nearest" });
}

function isAutomatic({ turn, ply, moves }, { paused, seats } = state) {
  return !paused && ply === moves.length && turn !== "over" && seats[turn] !== "human";
}

function draw(view) {
  const automatic = isAutomatic(view);
  board.show(view, !automatic);
  showTable(view, state, automatic);
  showLines(state, (moves) => update({ moves, ply: moves.length, lines: setAside(state, moves) }));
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
  drawFindings();
}

function noteVerdict(verdict) {
  if (verdict && (verdict.proven || !points.get(keyAt(verdict.ply))?.proven)) points.set(keyAt(verdict.ply), verdict);
  drawFindings();
}

function drawFindings() {
  const { view } = shown;
  const better = review.verdicts.get(view.ply)?.better;
  if (better) board.suggest(better);
  review.show(view);
  showHistory(view, review.verdicts, goTo);
  const known = Array.from({ length: state.moves.length + 1 }, (_, ply) => points.get(keyAt(ply)));
  drawGraph(known, view, review.verdicts, goTo);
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
    drawFindings();
    if (ply !== state.ply) return;
    const automatic = isAutomatic(shown.view);
    showValues(values, shown.view, unfinished, automatic ? () => {} : play);
    if (!automatic) board.suggest(review.verdicts.get(ply)?.better ?? best.name);
  };
  const listen = (event) => (event.progress ? take(event.progress, true) : tell(event));
  try {
    take(await search("analysis", { ...positionAt(ply), time }, signal, listen), false);
  } catch (error) {
    if (signal.aborted || error.unreachable) throw error;
    if (ply === state.ply) showNoValues(`The analysis failed: ${error.message}`); // the game can go on
  }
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
  await Promise.all([here, view.finished || fillGraph(view, signal)]); // a review fills it better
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

/** At an earlier position it starts a variation, unless it is the move that was played. */
function play(name) {
  const { moves, names, ply } = shown.view; // not `state`, so that a hasty second click makes no second move
  hasJustMoved = true;
  if (names[ply] === name) return update({ ply: ply + 1 });
  branch([...moves.slice(0, ply), name]);
}

function branch(moves, more = {}) {
  const { finished, ply } = shown.view;
  const isReviewing = finished || ply < shown.state.moves.length;
  update({ moves, ply: moves.length, lines: isReviewing ? setAside(shown.state, moves) : state.lines, ...more });
}

function goTo(ply) {
  if (ply >= 0 && ply <= state.moves.length && ply !== state.ply) update({ ply });
}

/** Take back the last move that a person chose; with no such move, the last move. */
function undo() {
  if (!shown || !state.ply) return;
  const chosen = shown.view.movers.slice(0, state.ply).findLastIndex((seat) => state.seats[seat] === "human");
  const ply = chosen < 0 ? state.ply - 1 : chosen;
  branch(state.moves.slice(0, ply), { paused: state.paused || chosen < 0 });
}

function openAddress() {
  try {
    const given = readAddress(location.hash);
    update({ ...newGame(given.game ?? catalogue.games[0].name), ply: null, ...given }, { fromAddress: true });
  } catch (error) {
    showError(error);
  }
}

const clicks = {
  undo,
  first: () => goTo(0),
  back: () => goTo(state.ply - 1),
  forward: () => goTo(state.ply + 1),
  last: () => goTo(state.moves.length),
  pause: () => update({ paused: !state.paused }),
  again: () => update(newGame(state.game, state.options), { newPage: true }),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
byId("analysing").onchange = ({ target }) => update({ analysing: target.checked });
onChoice(byId("time"), (time) => update({ time: Number(time) }));
onChoice(byId("game"), (game) => update(newGame(game), { newPage: true }), { onLeaving: false });
byId("game").addEventListener("change", ({ target }) => showOptions(catalogue.games[target.selectedIndex]));
// The second click of a double-click would make the next player's move.
addEventListener("click", (event) => {
  if (event.detail > 1 && hasJustMoved && event.target.closest("#board, #buttons, #values")) event.stopPropagation();
  else hasJustMoved = false;
}, true);
byId("picker").onsubmit = (event) => {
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
