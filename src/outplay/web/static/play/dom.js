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

// A click needs its target to last from the press to the release, so a refill waits for that.
let pressed = null;
const waiting = new Map();
addEventListener("pointerdown", ({ target }) => (pressed = target), true);
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, () => {
    const released = pressed;
    setTimeout(() => {
      if (pressed === released) pressed = null;
      for (const [parent, children] of [...waiting]) refill(parent, ...children);
    }, 30);
  }, true);
}

/** `choose` gets a choice made by pointer at once, and one made by the arrow keys when it is confirmed. */
export function onChoice(select, choose, { onLeaving = true } = {}) {
  let [isBrowsing, isUnconfirmed] = [false, false];
  const confirm = () => {
    isUnconfirmed = false;
    choose(select.value);
  };
  select.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && isUnconfirmed) {
      event.preventDefault();
      confirm();
    }
    isBrowsing = true;
    setTimeout(() => (isBrowsing = false));
  });
  select.addEventListener("change", () => (isBrowsing ? (isUnconfirmed = true) : confirm()));
  select.addEventListener("blur", () => isUnconfirmed && onLeaving && confirm());
  return select;
}

/** Replace the children, and keep the keyboard on the one with the same `data-key`. */
export function refill(parent, ...children) {
  waiting.delete(parent);
  if (pressed && parent !== pressed && parent.contains(pressed)) return void waiting.set(parent, children);
  const key = parent.contains(document.activeElement) ? document.activeElement.dataset.key : null;
  parent.replaceChildren(...children.flat().filter(Boolean));
  if (key == null) return;
  const keyed = [...parent.querySelectorAll("[data-key]")];
  (keyed.find((child) => child.dataset.key === key) ?? keyed[0] ?? parent).focus({ preventScroll: true });
}
