// Steps forward and back through a search, by button, slider and keyboard.
import { canvas, drawMarks, element } from "./drawing.js";
import { comparisonCards, crumb, figures, keyEntries, pins, wayDown } from "./panels.js";
import { Viewport } from "./viewport.js";

const MARKUP = `
<div class="st-head">
  <h2 data-part="title"></h2>
  <div class="st-tools">
    <button data-do="compare" aria-pressed="false" title="C">Compare</button>
    <button data-do="out" aria-label="Zoom out" title="Zoom out (−)">−</button>
    <button data-do="in" aria-label="Zoom in" title="Zoom in (+)">+</button>
    <button data-do="fit" title="Show as much as fits (0)">Fit</button>
  </div>
</div>
<div class="st-main" data-part="main">
  <div class="st-stage" data-part="stage" tabindex="0" role="group"
    aria-label="The search tree. Arrow keys step; with Shift they pan."></div>
  <div class="st-side" data-part="side" tabindex="0" role="group" aria-label="Details">
    <div data-part="tables"></div>
    <pre class="st-position" data-part="position" aria-label="The position at this node"></pre>
    <div class="st-notes" data-part="notes"></div>
  </div>
</div>
<div class="st-comparison" data-part="comparison" tabindex="0" hidden></div>
<ol class="st-way" data-part="way"></ol>
<p class="st-reason" data-part="reason" aria-live="polite" aria-atomic="true"></p>
<div class="st-controls">
  <button data-do="first" title="Home">Start</button>
  <button data-do="back" title="←">Back</button>
  <button data-do="play" title="Space">Play</button>
  <button data-do="next" title="→" class="st-primary">Next</button>
  <button data-do="cut" title="N"></button>
  <button data-do="last" title="End">End</button>
  <input type="range" data-part="slider" min="0" value="0" aria-label="Step">
  <span data-part="count"></span>
</div>
<ul class="st-key" data-part="key" aria-label="Key"></ul>`;

const KEYS = {
  ArrowRight: "next", ArrowLeft: "back", PageDown: "next", PageUp: "back", Home: "first",
  End: "last", " ": "play", n: "cut", c: "compare", "+": "in", "=": "in", "-": "out", 0: "fit",
};
const PANS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };
const PLAY_MILLISECONDS = 1100;

export class Stepper {
  constructor(root, scene) {
    root.classList.add("stepper");
    root.innerHTML = MARKUP;
    const named = (key) => Object.fromEntries(
      [...root.querySelectorAll(`[data-${key}]`)].map((found) => [found.dataset[key], found]));
    Object.assign(this, { scene, parts: named("part"), buttons: named("do"), now: 0, timer: null });
    this.last = scene.steps.length - 1;
    const { title, stage, slider, key, side, position, notes } = this.parts;
    title.textContent = scene.title;
    key.append(...keyEntries(scene));
    position.hidden = !scene.nodes[0][4];
    notes.append(...scene.notes.map((note) => element("p", {}, note)));
    side.hidden = position.hidden && !scene.notes.length;
    side.classList.toggle("st-wide", scene.notes.length > 0);
    this.buttons.cut.textContent = scene.leap.name;
    this.buttons.compare.hidden = scene.comparison.length < 2;
    slider.max = this.last;
    slider.oninput = () => this.jump(slider.valueAsNumber);
    const svg = stage.appendChild(canvas(scene));
    this.view = new Viewport(svg, scene, () => {
      const { span } = this.view;
      svg.innerHTML = drawMarks(scene, this.now, ...span, pins(scene, this.way, ...span));
    });
    this.actions = {
      first: () => this.jump(0),
      back: () => this.jump(this.now - 1),
      next: () => this.jump(this.now + 1),
      last: () => this.jump(this.last),
      cut: () => this.jump(scene.leap.stops.find((stop) => stop > this.now) ?? this.now),
      play: () => (this.timer ? this.pause() : this.play()),
      compare: () => this.compare(this.parts.comparison.hidden),
      in: () => this.view.zoom(1.3),
      out: () => this.view.zoom(1 / 1.3),
      fit: () => this.view.fit(),
    };
    for (const [name, button] of Object.entries(this.buttons)) button.onclick = this.actions[name];
    this.show(0);
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && event.target.closest("button, a")) return;
    const pan = event.shiftKey && PANS[event.key];
    const action = this.actions[KEYS[event.key] ?? KEYS[event.key.toLowerCase()]];
    if (pan) this.view.pan(pan[0] * 120, pan[1] * 120);
    else if (action) action();
    else return;
    event.preventDefault();
  }

  play() {
    this.jump(this.now === this.last ? 0 : this.now + 1);
    this.buttons.play.textContent = "Pause";
    this.timer = setInterval(() => {
      this.show(this.now + 1);
      if (this.now === this.last) this.pause();
    }, PLAY_MILLISECONDS);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.buttons.play.textContent = "Play";
  }

  compare(wanted) {
    const { comparison, main, way, reason } = this.parts;
    if (this.buttons.compare.hidden) return;
    if (wanted && !comparison.firstChild) comparison.append(...comparisonCards(this.scene));
    comparison.hidden = !wanted;
    main.hidden = way.hidden = reason.hidden = wanted;
    this.buttons.compare.ariaPressed = String(wanted);
  }

  jump(step) {
    this.pause();
    this.compare(false);
    this.show(step);
  }

  show(step) {
    const { scene, parts, buttons } = this;
    this.now = Math.max(0, Math.min(step, this.last));
    const [at, kind, reason, , , { round, tables = [], drawing } = {}] = scene.steps[this.now];
    const finished = this.now === this.last;
    parts.reason.textContent = reason;
    parts.reason.dataset.kind = kind;
    parts.slider.value = this.now;
    parts.count.textContent = parts.slider.ariaValueText = `Step ${this.now + 1} of ${this.last + 1}`;
    // Not `disabled`, which would drop the keyboard's focus at either end.
    for (const name of ["first", "back"]) buttons[name].ariaDisabled = String(this.now === 0);
    for (const name of ["next", "cut", "last"]) buttons[name].ariaDisabled = String(finished);
    const way = finished
      ? scene.line.map((id) => ({ at: id, name: scene.nodes[id][3] }))
      : wayDown(scene, this.now);
    this.way = finished ? [] : way;
    parts.way.dataset.label = parts.way.ariaLabel = finished ? "Best line" : round ? `Round ${round}` : "Path";
    parts.way.replaceChildren(...way.map((entry) => crumb(entry, () => this.visit(entry.at))));
    parts.way.scrollLeft = finished ? 0 : parts.way.scrollWidth;
    parts.tables.replaceChildren(...tables.map(figures));
    parts.side.scrollTop = 0;
    this.visit(at);
    if (drawing) parts.position.textContent = drawing;
  }

  visit(at) {
    const [, x, y, , position] = this.scene.nodes[at];
    this.parts.position.textContent = position;
    this.view.follow(x, y);
  }
}
