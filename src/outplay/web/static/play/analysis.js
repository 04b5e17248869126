// Each move's value, and the best line.

import { byId, html, refill } from "./dom.js";

function effort({ player, exact, depth, playouts }, running) {
  const work = depth ? `${depth} plies deep` : `${playouts.toLocaleString("en")} playouts`;
  return `For player ${player} · ${exact ? "every move proven" : work}${running && !exact ? " …" : ""}`;
}

function row({ name, text, value_kind: kind, standing, line }, play) {
  const certainty = kind === "margin" ? "proven" : "guess";
  return html(
    "button",
    { class: `value ${certainty}`, "data-key": name, title: line.join(" "), onclick: () => play(name) },
    html("strong", {}, name),
    html("span", { class: "bar" }, html("span", { style: `width: ${100 * standing}%` })),
    html("span", { class: "text" }, text),
    html("span", { class: "tag" }, certainty),
  );
}

export function showValues(values, running, play) {
  byId("effort").textContent = effort(values, running);
  refill(byId("values"), values.moves.map((move) => row(move, play)));
  const line = values.moves[0]?.line ?? [];
  refill(byId("line"), html("span", { class: "muted" }, "Best line"), line.map((name) => html("span", {}, name)));
}

export function showNoValues(why) {
  byId("effort").textContent = why;
  refill(byId("values"));
  refill(byId("line"));
}
