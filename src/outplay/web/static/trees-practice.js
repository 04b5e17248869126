// Practice: the student marks values and cuts, and only the server knows the answers.
import { element } from "/trees/assets/drawing.js";
import { Board, numberField } from "./trees-board.js";

export class Practice {
  constructor(root, check) {
    this.board = new Board(root.querySelector(".board"));
    this.verdict = root.querySelector("#verdict");
    this.list = root.querySelector("#mistakes");
    this.ask = check;
    root.querySelector("#check").onclick = () => this.check();
    root.querySelector("#clear").onclick = () => this.draw(this.board.scene);
  }

  // Marks survive a look at another mode, as long as the exercise is the same.
  show(scene, exercise) {
    if (exercise !== this.exercise) this.draw(scene);
    this.exercise = exercise;
  }

  draw(scene) {
    const { board } = this;
    board.show(scene);
    Object.assign(this, { fields: new Map(), rings: new Map(), leaves: new Map() });
    scene.nodes.forEach((node, id) => {
      if (node.parent !== null) {
        const ariaLabel = `Cut the edge to ${board.nameOf(id)}${node.text && `, worth ${node.text}`}`;
        const ring = element("button", { className: "ring", ariaLabel, ariaPressed: "false" });
        ring.onclick = () => {
          ring.ariaPressed = String(ring.ariaPressed === "false");
          this.changed(ring);
        };
        this.rings.set(id, board.place(ring, node.x, node.y - 38));
      }
      if (node.children.length) {
        const who = `${board.nameOf(id)} (${node.kind.toUpperCase()})`;
        const field = numberField("answer", `Value of ${who}`);
        field.oninput = () => this.changed(field);
        field.addEventListener("keydown", ({ key }) => key === "Enter" && this.check());
        this.fields.set(id, board.place(field, node.x + 50, node.y));
      } else {
        const leaf = element("span", { className: "leaf" }, node.text);
        this.leaves.set(id, board.place(leaf, node.x, node.y, node.width));
      }
    });
    this.verdict.textContent = "";
    this.list.replaceChildren();
  }

  cuts() {
    return [...this.rings].filter(([, ring]) => ring.ariaPressed === "true").map(([id]) => id);
  }

  // Whatever lies beneath a cut is set aside.
  changed(control) {
    control.ariaInvalid = null;
    this.verdict.textContent = "";
    const gone = new Set(this.cuts());
    this.board.scene.nodes.forEach(({ parent }, id) => {
      if (gone.has(parent)) gone.add(id);
      if (parent !== null) this.rings.get(id).disabled = gone.has(parent);
      if (this.fields.has(id)) this.fields.get(id).disabled = gone.has(id);
      else this.leaves.get(id).classList.toggle("gone", gone.has(id));
    });
  }

  async check() {
    const { fields, rings } = this;
    const filled = [...fields].filter(([, field]) => !field.disabled && field.value.trim());
    const reply = await this.ask({
      values: Object.fromEntries(filled.map(([id, field]) => [id, field.value])),
      cuts: this.cuts().filter((id) => !rings.get(id).disabled),
    });
    if (!reply || fields !== this.fields) return;
    for (const control of [...fields.values(), ...rings.values()]) control.ariaInvalid = null;
    this.list.replaceChildren(...reply.mistakes.map((mistake) => this.flag(mistake)));
    const count = reply.mistakes.length;
    this.verdict.textContent = count
      ? `✗ ${count} ${count > 1 ? "things" : "thing"} to put right`
      : `✓ All correct: the search ${reply.summary}.`;
  }

  // Says where and what kind. The reason gives the answer away, so it waits to be opened.
  flag({ kind, node, reason }) {
    const control = (kind.endsWith("cut") ? this.rings : this.fields).get(node);
    if (control) control.ariaInvalid = "true";
    const place = `${kind.endsWith("cut") ? "above" : "at"} ${this.board.nameOf(node)}`;
    const summary = element("summary", {}, element("b", {}, kind), ` ${place}`);
    return element("li", {}, element("details", {}, summary, reason));
  }
}
