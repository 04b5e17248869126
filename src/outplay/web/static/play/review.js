// The review of a finished game. It runs on while its positions are looked at.

import { byId, html, refill } from "./dom.js";
import { search } from "./server.js";
import { capitalised, moveLabel } from "./words.js";

export class Review {
  verdicts = new Map(); // by ply
  #finished = new Map(); // verdicts, by game
  #game = null;
  #running = new AbortController();
  #status = "";
  #onVerdict;
  #goTo;

  constructor(onVerdict, goTo) {
    [this.#onVerdict, this.#goTo] = [onVerdict, goTo];
    addEventListener("pagehide", () => this.follow(null));
  }

  /** Review the game that ends at this position; with null, none. */
  async follow(position) {
    const game = position && JSON.stringify(position);
    if (game === this.#game) return;
    this.#running.abort();
    const { signal } = (this.#running = new AbortController());
    const isKnown = this.#finished.has(game);
    const verdicts = (this.verdicts = this.#finished.get(game) ?? new Map());
    [this.#game, this.#status] = [game, isKnown ? "" : "Looking back …"];
    if (!game || isKnown) return;
    try {
      await search("review", position, signal, ({ progress }) => {
        if (!progress) return;
        verdicts.set(progress.ply, progress);
        if (progress.ply) this.#status = `Looking at move ${progress.ply} …`;
        this.#onVerdict(progress);
      });
      this.#finished.set(game, verdicts);
      this.#status = "";
    } catch (error) {
      if (signal.aborted) return;
      this.#status = `It stopped: ${error.message}`;
    }
    this.#onVerdict(null);
  }

  show({ roles, ply: shown }) {
    const mistakes = [...this.verdicts.values()].filter(({ better }) => better).sort((a, b) => a.ply - b.ply);
    const entry = ({ ply, player, name, better, reason, certain }) => html("li", {}, html(
      "button",
      { "data-key": ply, "aria-current": ply === shown && "step", onclick: () => this.#goTo(ply) },
      html("b", {}, `Move ${ply + 1}, ${capitalised(roles[player])}: ${moveLabel(name)}. ${certain ? "Better" : "Probably better"}: ${moveLabel(better)}`),
      reason,
    ));
    const count = mistakes.length;
    byId("review").hidden = !this.#game;
    byId("reviewing").textContent = this.#status || (count ? `${count} mistake${count > 1 ? "s" : ""}` : "No mistake was found");
    refill(byId("mistakes"), mistakes.map(entry));
  }
}
