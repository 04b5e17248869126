// The parts of the state that aren't on a board, with hands as cards.

import { classes, html } from "./dom.js";

const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };

const face = (text) => text.replace(/^(10|[1-9TJQKA])([SHDC])$/, (_, rank, suit) => (rank === "T" ? "10" : rank) + SUITS[suit]);

export function drawPanel({ panel, roles }, mayPlay, play) {
  const card = ({ text, move }) => {
    const look = classes({ "playing-card": true, hearts: /[♥♦]/.test(face(text)) });
    return mayPlay(move)
      ? html("button", { class: look, "aria-label": `Play ${text}`, "data-key": move, onclick: () => play(move) }, face(text))
      : html("span", { class: look }, face(text));
  };
  return html("dl", { class: "facts" }, panel.map(({ name, seat, text, cards }) => [
    html("dt", {}, seat === null ? name : [roles[seat], name].filter(Boolean).join(": ")),
    html("dd", { class: cards.length > 0 && "cards" }, cards.length ? cards.map(card) : face(text)),
  ]));
}
