// The tree and its switches: in the form, in the page's address, and on their way to the server.

const ADDRESS_VERSION = "1";
const SWITCHES = ["strict", "fail_hard", "right_to_left"];
const MENUS = ["algorithm", "root", "policy"];
const TYPED = ["branching", "players", "rounds", "exploration", "seed", "prior"];

export const form = document.getElementById("question");
const fields = form.elements;
let chosenRoot = null; // the menu's own value, while it shows the tree's

export function question() {
  return {
    tree: fields.tree.value,
    ...Object.fromEntries(MENUS.map((name) => [name, fields[name].value])),
    ...Object.fromEntries(TYPED.map((name) => [name, fields[name].value.trim() || null])),
    ...Object.fromEntries(SWITCHES.map((name) => [name, fields[name].checked])),
    ...(chosenRoot && { root: chosenRoot }),
  };
}

export function address() {
  const { tree, ...settings } = question();
  const given = Object.entries({ ...settings, mode: fields.mode.value })
    .filter(([name, value]) => value && (name !== "policy" || settings.algorithm === "mcts"))
    .map(([name, value]) => [name, value === true ? "on" : value]);
  return String(new URLSearchParams([["v", ADDRESS_VERSION], ["tree", tree], ...given]));
}

// After the "#", which no server sees or limits.
export function writeAddress() {
  history.replaceState(null, "", `#${address()}`);
}

export function fillFrom(text, defaultTree = "") {
  const given = new URLSearchParams(text);
  showTypedRoot(null);
  form.reset();
  fields.tree.value = given.get("tree") ?? defaultTree;
  fields.mode.value = given.get("mode");
  for (const name of TYPED) fields[name].value = given.get(name) ?? "";
  for (const name of SWITCHES) fields[name].checked = ["on", "1", "true"].includes(given.get(name));
  for (const option of MENUS.flatMap((name) => [...fields[name].options])) {
    if (option.value === given.get(option.parentElement.name)) option.selected = true;
  }
}

// Only the settings and the modes that the algorithm has.
export function showWhatApplies() {
  const algorithm = fields.algorithm.value;
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").includes(algorithm);
  }
  const practice = [...fields.mode].find((mode) => mode.value === "practice");
  practice.disabled = algorithm === "mcts";
  practice.title = practice.disabled ? "For Monte Carlo exercises, see Print" : "";
  if (practice.disabled && practice.checked) fields.mode.value = "watch";
}

// A tree that starts with MAX or MIN decides who moves first.
export function showTypedRoot(kind) {
  const { root } = fields;
  const own = chosenRoot ?? root.value;
  root.value = kind ?? own;
  root.disabled = Boolean(kind);
  chosenRoot = kind ? own : null;
}

export function ask(path, more = {}) {
  const body = JSON.stringify({ ...question(), ...more });
  return get(path, { method: "POST", headers: { "content-type": "application/json" }, body });
}

// Rejects with an error that carries the cause, line and column, if the tree is at fault.
export async function get(path, request = {}) {
  const response = await fetch(`/trees/${path}`, request).catch(() => {
    const message = "The server doesn't answer. Is outplay serve still running?";
    throw Object.assign(new Error(message), { unreachable: true });
  });
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  const invalid = reply.detail?.[0];
  const message = reply.error ?? (invalid?.msg && `${invalid.loc.at(-1)}: ${invalid.msg}`);
  throw Object.assign(new Error(message ?? `The server failed (${response.status}).`), reply);
}
