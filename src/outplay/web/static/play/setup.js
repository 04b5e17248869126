// The form that chooses the game, its options and the players.

import { byId, html, refill } from "./dom.js";

const TIMES = [0.1, 0.3, 1, 3, 10, 30];
const TITLES = new Map(Object.entries({
  human: "Human", auto: "Computer", minimax: "Minimax", alphabeta: "Alpha-beta", scout: "Scout",
  mcts: "Monte Carlo", random: "Random",
}));

export const playerTitle = (name) => TITLES.get(name) ?? name;

const option = (value, text, chosen) => html("option", { value, selected: value === chosen }, text);

function optionField(name, usual, value = `${usual}`) {
  const kind = typeof usual === "boolean"
    ? { type: "checkbox", checked: value === "true" }
    : { type: "number", value, required: true };
  return html("label", { class: kind.type }, name.replaceAll("_", " "), html("input", { name, "data-key": name, ...kind }));
}

export function chosenOptions() {
  const value = (input) => `${input.type === "checkbox" ? input.checked : Number(input.value)}`;
  return Object.fromEntries([...byId("options").querySelectorAll("input")].map((input) => [input.name, value(input)]));
}

export function showGames(catalogue, { game, options }) {
  const offer = catalogue.games.find(({ name }) => name === game) ?? catalogue.games[0];
  refill(byId("game"), catalogue.games.map(({ name, title }) => option(name, title, game)));
  refill(byId("options"), Object.entries(offer.options).map(([name, usual]) => optionField(name, usual, options[name])));
  byId("about").textContent = offer.about;
  byId("title").textContent = offer.title;
  document.title = `${offer.title} · Outplay`;
}

export function showPlayers(catalogue, { seats, time }, onSeats) {
  const field = (chosen, seat) => {
    const onchange = (event) => onSeats(seats.with(seat, event.target.value));
    const names = [...new Set(["human", ...catalogue.players, chosen])];
    const choices = names.map((name) => option(name, playerTitle(name), chosen));
    return html("label", {}, `Player ${seat}`, html("select", { id: `seat${seat}`, "data-key": seat, onchange }, choices));
  };
  refill(byId("players"), seats.map(field));
  const times = [...new Set([...TIMES, time])].sort((a, b) => a - b);
  refill(byId("time"), times.map((seconds) => option(seconds, `${seconds} s`, time)));
}
