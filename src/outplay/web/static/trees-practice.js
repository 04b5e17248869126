// Practice: the student marks values and cuts, and only the server knows the answers.
import { element } from "/trees/assets/drawing.js";
import { Board, numberField, shrinkToFit } from "./trees-board.js";

const STORAGE_PREFIX = "outplay marks 1 ";

// A browser may refuse storage. Marks then last only while the exercise is on show.
function keep(exercise, marks) {
  try {
    sessionStorage.setItem(STORAGE_PREFIX + exercise, JSON.stringify(marks));
  } catch {}
}

function kept(exercise) {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_PREFIX + exercise));
  } catch {}
}

export class Practice {
  // `offerUndo` takes a function that puts back what has just been wiped.
  constructor(root, check, offerUndo) {
    this.board = new Board(root.querySelector(".board"));
    this.verdict = root.querySelector("#verdict");
    this.list = root.querySelector("#mistakes");
    this.ask = check;
    root.querySelector("#check").onclick = () => this.check();
    this.aboutCuts = root.querySelector("#about-cuts");
    root.querySelector("#clear").onclick = () => {
      const { exercise } = this;
      const marks = this.marks();
      offerUndo(() => {
        keep(exercise, marks);
        this.exercise = null;
      });
      keep(exercise, null);
      this.draw(this.board.scene);
    };
  }

  // Marks are kept for each exercise, for as long as the tab is open.
  show(scene, exercise) {
    if (exercise === this.exercise) return;
    this.exercise = exercise;
    this.draw(scene);
    const { values = {}, cuts = [] } = kept(exercise) ?? {};
    for (const id of cuts) this.rings.get(id).ariaPressed = "true";
    for (const [id, field] of this.fields) {
      field.value = values[id] ?? "";
      shrinkToFit(field);
    }
    this.setAside();
  }

  marks() {
    const values = Object.fromEntries([...this.fields].map(([id, field]) => [id, field.value]));
    return { values, cuts: this.cuts() };
  }

  draw(scene) {
    const { board } = this;
    board.show(scene);
    this.aboutCuts.hidden = !scene.cuts;
    Object.assign(this, { fields: new Map(), rings: new Map(), leaves: new Map() });
    scene.nodes.forEach((node, id) => {
      if (node.parent !== null && scene.cuts) {
        const ariaLabel = `Cut the edge to ${board.nameOf(id)}${node.text && `, worth ${node.text}`}`;
        const ring = element("button", { className: "ring", ariaLabel, ariaPressed: "false" });
        ring.onclick = () => {
          ring.ariaPressed = String(ring.ariaPressed === "false");
          this.changed(ring);
        };
        this.rings.set(id, board.place(ring, node.x, node.y - 32));
      }
      if (node.children.length) {
        const who = `${board.nameOf(id)} (${node.side})`;
        const field = numberField("answer", `Value of ${who}`);
        field.oninput = () => this.changed(field);
        field.addEventListener("keydown", ({ key }) => key === "Enter" && this.check());
        this.fields.set(id, board.place(field, node.x + 26 + scene.field / 2, node.y, scene.field));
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

  changed(control) {
    control.ariaInvalid = null;
    this.verdict.textContent = "";
    keep(this.exercise, this.marks());
    this.setAside();
  }

  // Whatever lies beneath a cut.
  setAside() {
    const gone = new Set(this.cuts());
    this.board.scene.nodes.forEach(({ parent }, id) => {
      if (gone.has(parent)) gone.add(id);
      if (this.rings.has(id)) this.rings.get(id).disabled = gone.has(parent);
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
