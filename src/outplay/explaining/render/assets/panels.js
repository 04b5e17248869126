// What the stepper shows around the tree: the way down to a node, tables, the key and the comparison.
import { canvas, element } from "./drawing.js";

// From the root to the step's node, each with its latest window and value.
export function wayDown(scene, now) {
  const way = new Map();
  for (let at = scene.steps[now][0]; at !== null; at = scene.nodes[at][0]) {
    way.set(at, { at, name: scene.nodes[at][3], bounds: "", value: "", complete: false });
  }
  for (let index = now; index >= 0 && !way.get(0).complete; index--) {
    const [at, kind, , bounds, value] = scene.steps[index];
    const entry = way.get(at);
    if (!entry || entry.complete || kind === "probe" || kind === "research") continue;
    entry.bounds ||= bounds;
    entry.value ||= value;
    entry.complete = ["enter", "evaluate", "table"].includes(kind);
  }
  return [...way.values()].reverse();
}

// Marks at the edge of the view for the ancestors that lie beyond it.
export function pins(scene, way, left, right) {
  const layer = scene.shapes.findIndex(([name]) => name === "pin");
  return way.slice(0, -1).flatMap(({ at, name, bounds, value }) => {
    const [, x, y] = scene.nodes[at];
    if (x > left - 20 && x < right + 20) return [];
    const text = [x < left && "←", name, bounds, value, x > right && "→"].filter(Boolean).join(" ");
    const half = text.length * 3.7 + 12;
    const place = x < left ? left + half + 8 : right - half - 8;
    return [[0, Infinity, layer, place, y, half, 2 * half, text]];
  });
}

export function crumb({ name, bounds = "", value = "" }, onclick) {
  const parts = [element("b", {}, name), element("span", {}, bounds), element("b", {}, value)];
  return element("li", {}, element("button", { type: "button", onclick }, ...parts));
}

export function figures({ title, columns, rows, marked, words }) {
  const row = (tag, cells, isMarked) =>
    element("tr", { className: isMarked ? "st-marked" : "" }, ...cells.map((cell, place) =>
      element(tag, { className: place < words ? "" : "st-number" }, cell)));
  const body = rows.map((cells, at) => row("td", cells, marked.includes(at)));
  return element("table", {}, element("caption", {}, title), row("th", columns), ...body);
}

export function keyEntries(scene) {
  return scene.legend.map(([sample, meaning]) => {
    const svg = canvas(scene);
    svg.setAttribute("viewBox", "-2 0 48 34");
    svg.innerHTML = sample;
    return element("li", {}, svg, meaning);
  });
}

export function comparisonCards({ comparison }) {
  const cards = comparison.map(({ title, summary, share, picture }) => {
    const bar = element("progress", { max: 1, value: share, ariaHidden: "true" });
    const card = element("li", {}, element("p", {}, element("b", {}, title), ` ${summary}`, bar));
    const src = `data:image/svg+xml,${encodeURIComponent(picture)}`;
    if (picture) card.append(element("img", { src, className: "ink", alt: `${title} ${summary}` }));
    return card;
  });
  return [element("ul", {}, ...cards)];
}
