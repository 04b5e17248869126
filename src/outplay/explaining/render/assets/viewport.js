// The part of a scene in view: panned by dragging, zoomed by pinching, and able to follow a node.

const SMALLEST_LEGIBLE = 0.62;
const WIDEST_VIEW = 16000; // in the scene's units, which bounds how much is ever drawn

export class Viewport {
  constructor(svg, scene, redraw) {
    Object.assign(this, { svg, scene, redraw, x: 0, y: 0, scale: 1, width: 1, height: 1 });
    this.target = [scene.width / 2, 0];
    new ResizeObserver(() => this.resized()).observe(svg.parentElement);
    this.listen();
  }

  get span() {
    const half = this.width / this.scale / 2;
    return [this.x - half, this.x + half];
  }

  get wholeScale() {
    return Math.min(this.width / this.scene.width, this.height / this.scene.height, 1.5);
  }

  // Until the user zooms: the whole tree if that can be read, or else the current node's part.
  resized() {
    const { clientWidth, clientHeight } = this.svg.parentElement;
    if (!clientWidth || !clientHeight) return;
    [this.width, this.height] = [clientWidth, clientHeight];
    const near = Math.min(0.85, Math.max(this.height / this.scene.height, SMALLEST_LEGIBLE));
    if (!this.zoomed) this.scale = this.wholeScale >= SMALLEST_LEGIBLE ? this.wholeScale : near;
    this.follow(...this.target);
  }

  fit() {
    this.zoom(this.wholeScale / this.scale);
  }

  follow(x, y) {
    this.target = [x, y];
    if (Math.abs(x - this.x) * this.scale > this.width * 0.36) this.x = x;
    if (Math.abs(y - this.y) * this.scale > this.height * 0.36) this.y = y;
    this.apply();
  }

  zoom(factor) {
    this.zoomed = true;
    const least = Math.max(this.wholeScale, this.width / WIDEST_VIEW);
    this.scale = Math.min(3, Math.max(least, this.scale * factor));
    this.apply();
  }

  pan(right, down) {
    this.x += right / this.scale;
    this.y += down / this.scale;
    this.apply();
  }

  apply() {
    const [wide, high] = [this.width / this.scale, this.height / this.scale];
    const within = (centre, view, whole) =>
      view >= whole ? whole / 2 : Math.min(Math.max(centre, view / 2), whole - view / 2);
    this.x = within(this.x, wide, this.scene.width);
    this.y = within(this.y, high, this.scene.height);
    this.svg.setAttribute("viewBox", `${this.x - wide / 2} ${this.y - high / 2} ${wide} ${high}`);
    this.redraw();
  }

  listen() {
    const stage = this.svg.parentElement;
    const fingers = new Map();
    const spread = () => {
      const [one, other] = fingers.values();
      return other ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1 : 1;
    };
    stage.addEventListener("pointerdown", (event) => {
      stage.setPointerCapture(event.pointerId);
      fingers.set(event.pointerId, event);
    });
    stage.addEventListener("pointermove", (event) => {
      const last = fingers.get(event.pointerId);
      if (!last) return;
      const before = spread();
      fingers.set(event.pointerId, event);
      if (fingers.size > 1) this.zoom(spread() / before);
      else this.pan(last.clientX - event.clientX, last.clientY - event.clientY);
    });
    stage.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
    const onWheel = (event) => {
      if (event.ctrlKey) this.zoom(Math.exp(-event.deltaY / 200));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX, 0);
      else return;
      event.preventDefault();
    };
    stage.addEventListener("wheel", onWheel, { passive: false });
  }
}
