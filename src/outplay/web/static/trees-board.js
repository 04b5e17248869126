// A bare tree with form controls laid over its nodes, for the editor and for practice.
import { canvas, drawMarks, element } from "/trees/assets/drawing.js";

const SMALLEST_TO_CLICK = 0.7;

export class Board {
  constructor(frame) {
    this.frame = frame;
    new ResizeObserver(() => this.fit()).observe(frame);
  }

  show(scene) {
    const first = !this.scene;
    const scrolled = this.frame.scrollLeft;
    const svg = canvas(scene);
    svg.setAttribute("viewBox", `0 0 ${scene.width} ${scene.height}`);
    svg.innerHTML = drawMarks(scene, 0);
    this.scene = scene;
    this.sheet = element("div", { className: "sheet" }, svg);
    Object.assign(this.sheet.style, { width: `${scene.width}px`, height: `${scene.height}px` });
    this.frame.replaceChildren(this.sheet);
    this.fit();
    const rootInView = scene.nodes[0].x * this.sheet.style.zoom - this.frame.clientWidth / 2;
    this.frame.scrollLeft = first ? rootInView : scrolled;
  }

  fit() {
    if (!this.scene) return;
    const whole = (this.frame.clientWidth - 2) / this.scene.width;
    this.sheet.style.zoom = Math.min(1, Math.max(SMALLEST_TO_CLICK, whole));
  }

  // Centred on the point. Controls take the keyboard's focus in the order placed.
  place(control, x, y, width) {
    Object.assign(control.style, { left: `${x}px`, top: `${y}px` });
    if (width) control.style.width = `${width}px`;
    return this.sheet.appendChild(control);
  }

  nameOf(id) {
    const { name, leaf } = this.scene.nodes[id];
    return name || (leaf === null ? `node ${id}` : `leaf ${leaf}`);
  }
}

export function numberField(className, ariaLabel, value = "") {
  return element("input", { className, ariaLabel, value, autocomplete: "off", spellcheck: false });
}
