// A bare tree with form controls laid over its nodes, for the editor and for practice.
import { canvas, drawMarks, element } from "/trees/assets/drawing.js";

const SMALLEST_TO_CLICK = 0.7;
const ROOM_FOR_BUTTONS = 64;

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
    const below = innerWidth > 900 ? innerHeight - this.frame.offsetTop - ROOM_FOR_BUTTONS : Infinity;
    const whole = Math.min((this.frame.clientWidth - 2) / this.scene.width, below / this.scene.height);
    this.sheet.style.zoom = Math.min(1, Math.max(SMALLEST_TO_CLICK, whole));
  }

  // Centred on the point. Controls take the keyboard's focus in the order placed.
  place(control, x, y, width) {
    Object.assign(control.style, { left: `${x}px`, top: `${y}px` });
    if (width) control.style.width = `${width}px`;
    return this.sheet.appendChild(control);
  }

  nameOf(id) {
    return this.scene.nodes[id].called;
  }
}

export function numberField(className, ariaLabel, value = "") {
  const field = element("input", { className, ariaLabel, value, autocomplete: "off", spellcheck: false });
  field.addEventListener("input", () => shrinkToFit(field));
  return field;
}

export function shrinkToFit(field) {
  field.style.fontSize = "";
  for (let size = 15; size >= 9 && field.scrollWidth > field.clientWidth; size--) {
    field.style.fontSize = `${size}px`;
  }
}
