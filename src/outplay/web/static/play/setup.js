// The form that chooses the game, its options and the players.

import { capitalised, playerTitle } from "./words.js";
import { byId, html, onChoice, refill } from "./dom.js";

const TIMES = [0.1, 0.3, 1, 3, 10, 30];

const option = (value, text, chosen) => html("option", { value, selected: value === chosen }, text);

function optionField(name, usual, value = `${usual}`) {
  const kind = typeof usual === "boolean"
    ? { type: "checkbox", checked: value === "true" }
    : { type: "number", value, required: true };
  return html("label", { class: kind.type }, name.replaceAll("_", " "), html("input", { name, form: "picker", "data-key": name, ...kind }));
}

export function chosenOptions() {
  const value = (input) => `${input.type === "checkbox" ? input.checked : Number(input.value)}`;
  return Object.fromEntries([...byId("options").querySelectorAll("input")].map((input) => [input.name, value(input)]));
}

export function showOptions(offer, options = {}) {
  refill(byId("options"), Object.entries(offer.options).map(([name, usual]) => optionField(name, usual, options[name])));
  byId("about").textContent = offer.about;
}

export function showGames(catalogue, { game, options }) {
  const offer = catalogue.games.find(({ name }) => name === game) ?? catalogue.games[0];
  if (!byId("game").length) byId("game").append(...catalogue.games.map(({ name, title }) => option(name, title)));
  byId("game").value = offer.name;
  showOptions(offer, options);
  byId("title").textContent = offer.title;
  document.title = `${offer.title} · Outplay`;
}

export function showPlayers({ offered, roles }, { seats, time }, onSeat) {
  const isLevel = (name) => name.startsWith("auto:");
  const names = ["human", "auto", ...offered.filter(isLevel).reverse(), ...offered];
  const field = (chosen, seat) => {
    const choices = [...new Set([...names, chosen])].map((name) => option(name, playerTitle(name), chosen));
    const menu = html("select", { id: `seat${seat}`, "data-key": seat }, choices);
    return html("label", {}, capitalised(roles[seat]), onChoice(menu, (name) => onSeat(seat, name)));
  };
  refill(byId("players"), seats.map(field));
  const times = [...new Set([...TIMES, time])].sort((a, b) => a - b);
  refill(byId("time"), times.map((seconds) => option(seconds, `${seconds} s`, time)));
}
