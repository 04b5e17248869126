// Draws the marks of a scene that stand at one step, within a range of x.

const LABEL_REACH = 400; // no label is wider

function escaped(text) {
  return String(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function drawMarks(scene, step, left = -Infinity, right = Infinity, extras = []) {
  const layers = scene.shapes.map(() => []);
  for (const mark of scene.marks.concat(extras)) {
    if (mark[0] > step || mark[1] <= step) continue;
    const [, , layer, x, y, ...values] = mark;
    const [name, template, stretches] = scene.shapes[layer];
    const end = stretches ? x + values[0] : x;
    if (Math.max(x, end) < left - LABEL_REACH || Math.min(x, end) > right + LABEL_REACH) continue;
    // A node with thousands of children would otherwise send them all through the view.
    const strays = name.startsWith("edge") && (end < left - LABEL_REACH || end > right + LABEL_REACH);
    if (strays && name !== "edge-open" && layers[layer].length > 100) continue;
    const shape = template.replace(/\{(\d)\}/g, (_, index) => escaped(values[index]));
    layers[layer].push(`<g class="${name}" transform="translate(${x} ${y})">${shape}</g>`);
  }
  return layers.flat().join("");
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function canvas(scene) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("font-family", scene.font);
  svg.setAttribute("text-anchor", "middle");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("ink");
  return svg;
}
