// Making elements. Strings become text nodes, so a game's names can never become markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

/** Replace the children, and keep the keyboard on the one with the same `data-key`. */
export function refill(parent, ...children) {
  const key = parent.contains(document.activeElement) ? document.activeElement.dataset.key : null;
  parent.replaceChildren(...children.flat().filter(Boolean));
  if (key == null) return;
  const keyed = [...parent.querySelectorAll("[data-key]")];
  (keyed.find((child) => child.dataset.key === key) ?? keyed[0] ?? parent).focus({ preventScroll: true });
}
