// Changes a tree by clicking. The result goes back into the text, which stays the only source.
import { element } from "/trees/assets/drawing.js";
import { Board, numberField } from "./trees-board.js";

const COMMON_DENOMINATOR = 2 ** 8 * 3 ** 4 * 5 ** 4 * 7 * 11 * 13;

export class Editor {
  // `save(json, onValid)` takes the new tree. If that is valid, it has `show` called again.
  constructor(root, save) {
    this.board = new Board(root.querySelector(".board"));
    this.label = root.querySelector("#picked");
    this.removeButton = root.querySelector("#remove");
    this.save = save;
    this.picked = 0;
    this.typed = new Map(); // values that the text doesn't have yet
    this.saving = Promise.resolve(true);
    root.querySelector("#add").onclick = () => this.add();
    // The second click of a double-click would remove the parent, which the first one picks.
    this.removeButton.onclick = (event) => event.detail < 2 && this.remove();
    root.onkeydown = (event) => {
      const action = event.altKey && { KeyA: this.add, KeyR: this.remove }[event.code];
      if (!action) return;
      event.preventDefault();
      if (!event.repeat) action.call(this);
    };
  }

  show(scene) {
    const { board } = this;
    const outline = (nodes) => JSON.stringify(nodes.map((node) => ({ ...node, text: null })));
    this.nodes = scene.nodes;
    this.hasVectors = !scene.cuts;
    // Redrawing after a mere change of value would pull the next field from under the typist.
    if (board.scene && outline(board.scene.nodes) === outline(scene.nodes)) {
      scene.nodes.forEach(({ text }, id) => {
        if (!this.typed.has(id) && !this.nodes[id].children.length) this.controls[id].value = text;
      });
      return;
    }
    this.typed.clear();
    const picked = board.scene?.nodes[this.picked].called; // its id may have changed
    const hadFocus = board.frame.contains(document.activeElement);
    board.show(scene);
    this.controls = scene.nodes.map((node, id) => {
      const control = node.children.length
        ? element("button", { className: "node", ariaLabel: `Pick ${board.nameOf(id)}` })
        : numberField("", `Value of ${board.nameOf(id)}`, node.text);
      control.onfocus = control.onclick = () => this.pick(id);
      control.oninput = () => this.typed.set(id, control.value);
      control.onchange = () => this.commit();
      return board.place(control, node.x, node.y, node.children.length ? 0 : node.width);
    });
    const same = scene.nodes.map(({ called }) => called === picked);
    const stays = same[this.picked] || !same.includes(true);
    this.pick(stays ? Math.min(this.picked, scene.nodes.length - 1) : same.indexOf(true));
    if (hadFocus) this.controls[this.picked].focus();
  }

  pick(id) {
    this.picked = id;
    this.controls.forEach((control, at) => control.classList.toggle("picked", at === id));
    this.label.textContent = `Picked: ${this.board.nameOf(id)}`;
    this.removeButton.ariaDisabled = String(id === 0);
  }

  // Resolves to whether the text now holds all that was typed.
  commit() {
    return this.change(() => this.typed.size > 0);
  }

  // A leaf hands its value down to its first child. A new outcome of the dice has odds 0.
  add() {
    return this.change((nodes) => {
      const node = nodes[this.picked];
      const text = node.text || nodes.find((each) => each.text).text.replace(/[^,]+/g, "0");
      const fields = { odds: node.kind === "chance" && node.children.length ? 0 : null };
      node.children.push(nodes.push({ typed: "", fields, text, children: [] }) - 1);
      return true;
    });
  }

  // A parent left without children becomes a leaf. Other outcomes share the odds of a removed one.
  remove() {
    return this.change((nodes) => {
      if (this.picked === 0) return this.typed.size > 0;
      const gone = nodes[this.picked];
      const parent = nodes[gone.parent];
      parent.text = gone.text || nodes.find((each) => each.text).text.replace(/[^,]+/g, "0");
      parent.children = parent.children.filter((child) => child !== this.picked);
      if (gone.fields.odds) shareOut(parent.children.map((child) => nodes[child].fields));
      this.pick(gone.parent);
      return true;
    });
  }

  // One at a time, each on the tree that the last one left. `edit` says if it changed anything.
  change(edit) {
    this.saving = this.saving.then(async () => {
      const nodes = structuredClone(this.nodes);
      const typed = [...this.typed];
      for (const [id, text] of typed) nodes[id].text = text;
      if (!edit(nodes)) return true;
      const forget = () => typed.forEach(([id, text]) => this.typed.get(id) === text && this.typed.delete(id));
      return this.save(JSON.stringify(this.nested(nodes, 0)), forget);
    });
    return this.saving;
  }

  nested(nodes, id) {
    const { typed: name, fields, text, children } = nodes[id];
    if (children.length) return { name, ...fields, children: children.map((child) => this.nested(nodes, child)) };
    const value = this.hasVectors ? text.match(/[^\s,;()[\]]+/g) ?? [] : text;
    return { name, ...fields, type: null, value };
  }
}

// As fractions, so that they add up exactly.
function shareOut(outcomes) {
  const parts = outcomes.map(({ odds }) => Math.round(odds * COMMON_DENOMINATOR));
  const whole = parts.reduce((sum, part) => sum + part, 0);
  outcomes.forEach((outcome, at) => (outcome.odds = whole ? `${parts[at]}/${whole}` : null));
}
