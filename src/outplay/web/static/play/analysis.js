// Each move's value, and the best line.

import { byId, classes, html, refill } from "./dom.js";
import { moveLabel, roleInSentence } from "./words.js";

function effort({ player, exact, depth, playouts }, roles, running) {
  const work = depth ? `${depth} plies deep` : `${playouts.toLocaleString("en")} playouts`;
  return `For ${roleInSentence(roles[player])} · ${exact ? "every move proven" : work}${running && !exact ? " …" : ""}`;
}

function row({ name, text, value_kind: kind, standing, line }, rank, played, play) {
  const certainty = kind === "margin" ? "proven" : "guess";
  return html(
    "button",
    {
      class: classes({ value: true, [certainty]: true, played: name === played }),
      tabindex: rank ? -1 : 0, // the arrow keys reach the rest
      "data-key": name,
      title: line.map(moveLabel).join(" "),
      onclick: () => play(name),
    },
    html("strong", {}, moveLabel(name), name === played && html("small", {}, "played")),
    html("span", { class: "bar" }, html("span", { style: `width: ${100 * standing}%` })),
    html("span", { class: "text" }, text),
    html("span", { class: "tag" }, certainty),
  );
}

byId("values").addEventListener("keydown", (event) => {
  const { nextElementSibling: below, previousElementSibling: above } = event.target;
  const next = { ArrowDown: below, ArrowUp: above }[event.key];
  if (!next?.matches(".value")) return;
  event.preventDefault();
  next.focus();
});

export function showValues(values, { roles, names, ply }, running, play) {
  byId("effort").textContent = effort(values, roles, running);
  refill(byId("values"), values.moves.map((move, rank) => row(move, rank, names[ply], play)));
  const line = (values.moves[0]?.line ?? []).map((name) => html("span", {}, moveLabel(name)));
  refill(byId("line"), html("span", { class: "muted" }, "Best line"), line);
}

export function showNoValues(why) {
  byId("effort").textContent = why;
  refill(byId("values"));
  refill(byId("line"));
}
