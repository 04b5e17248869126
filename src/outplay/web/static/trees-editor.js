// Changes a tree by clicking. The result goes back into the text, which stays the only source.
import { element } from "/trees/assets/drawing.js";
import { Board, numberField } from "./trees-board.js";

export class Editor {
  // `save` takes the new tree as JSON, and has `show` called again if it is valid.
  constructor(root, save) {
    this.board = new Board(root.querySelector(".board"));
    this.label = root.querySelector("#picked");
    this.removeButton = root.querySelector("#remove");
    this.save = save;
    this.picked = 0;
    root.querySelector("#add").onclick = () => this.add();
    this.removeButton.onclick = () => this.remove();
    root.onkeydown = (event) => {
      const action = event.altKey && { KeyA: this.add, KeyR: this.remove }[event.code];
      if (!action) return;
      event.preventDefault();
      action.call(this);
    };
  }

  show(scene) {
    const { board } = this;
    const outline = (nodes) => JSON.stringify(nodes.map((node) => ({ ...node, text: null })));
    this.nodes = structuredClone(scene.nodes);
    // Redrawing after a mere change of value would pull the next field from under the typist.
    if (board.scene && outline(board.scene.nodes) === outline(scene.nodes)) {
      scene.nodes.forEach(({ text }, id) => {
        if (this.controls[id] !== document.activeElement) this.controls[id].value = text;
      });
      return;
    }
    const hadFocus = board.frame.contains(document.activeElement);
    board.show(scene);
    this.controls = scene.nodes.map((node, id) => {
      const control = node.children.length
        ? element("button", { className: "node", ariaLabel: `Pick ${board.nameOf(id)}` })
        : numberField("", `Value of ${board.nameOf(id)}`, node.text);
      control.onfocus = control.onclick = () => this.pick(id);
      control.onchange = () => this.setValue(id, control.value);
      return board.place(control, node.x, node.y, node.children.length ? 0 : node.width);
    });
    this.pick(Math.min(this.picked, scene.nodes.length - 1));
    if (hadFocus) this.controls[this.picked].focus();
  }

  pick(id) {
    this.picked = id;
    this.controls.forEach((control, at) => control.classList.toggle("picked", at === id));
    this.label.textContent = `Picked: ${this.board.nameOf(id)}`;
    this.removeButton.ariaDisabled = String(id === 0);
  }

  setValue(id, text) {
    this.nodes[id].text = text;
    this.write();
  }

  // A leaf hands its value down to its first child.
  add() {
    const node = this.nodes[this.picked];
    node.children.push(this.nodes.push({ typed: "", text: node.text || "0", children: [] }) - 1);
    this.write();
  }

  // A parent left without children becomes a leaf.
  remove() {
    if (this.picked === 0) return;
    const gone = this.nodes[this.picked];
    const parent = this.nodes[gone.parent];
    parent.children = parent.children.filter((child) => child !== this.picked);
    parent.text = gone.text || "0";
    this.pick(gone.parent);
    this.write();
  }

  write() {
    const nested = (id) => {
      const { typed: name, text: value, children } = this.nodes[id];
      return children.length ? { name, children: children.map(nested) } : { name, value };
    };
    this.save(JSON.stringify(nested(0)));
  }
}
