// The tree and its switches: in the form, in the page's address, and on their way to the server.

const ADDRESS_VERSION = "1";
const SWITCHES = ["strict", "fail_hard", "right_to_left"];

export const form = document.getElementById("question");

export function question() {
  const { tree, algorithm, root, branching } = form.elements;
  return {
    tree: tree.value,
    algorithm: algorithm.value,
    root: root.value,
    branching: branching.value ? Number(branching.value) : null,
    ...Object.fromEntries(SWITCHES.map((name) => [name, form.elements[name].checked])),
  };
}

// After the "#", which no server sees or limits.
export function writeAddress() {
  const fields = [...new FormData(form)].filter(([name, value]) => value || name === "tree");
  const plain = fields.map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]);
  history.replaceState(null, "", `#${new URLSearchParams([["v", ADDRESS_VERSION], ...plain])}`);
}

export function fillFromAddress(defaultTree) {
  const given = new URLSearchParams(location.hash.slice(1));
  const fields = form.elements;
  form.reset();
  fields.tree.value = given.get("tree") ?? defaultTree;
  fields.branching.value = given.get("branching") ?? "";
  fields.mode.value = given.get("mode");
  for (const name of SWITCHES) fields[name].checked = ["on", "1", "true"].includes(given.get(name));
  for (const option of [...fields.algorithm.options, ...fields.root.options]) {
    if (option.value === given.get(option.parentElement.name)) option.selected = true;
  }
}

// Rejects with an error that carries the cause, line and column, if the tree is at fault.
export async function ask(path, more = {}) {
  const response = await fetch(`/trees/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ ...question(), ...more }),
  }).catch(() => {
    throw new Error("The server doesn't answer. Is outplay serve still running?");
  });
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  const invalid = reply.detail?.[0];
  const message = reply.error ?? (invalid?.msg && `${invalid.loc.at(-1)}: ${invalid.msg}`);
  throw Object.assign(new Error(message ?? `The server failed (${response.status}).`), reply);
}
