// The trees page: keeps the form, the address and the view of the chosen mode in agreement.
import { element } from "/trees/assets/drawing.js";
import { Stepper } from "/trees/assets/stepper.js";
import { Editor } from "./trees-editor.js";
import { EXAMPLES } from "./trees-examples.js";
import { Practice } from "./trees-practice.js";
import { ask, fillFromAddress, form, question, writeAddress } from "./trees-question.js";

const TYPING_MILLISECONDS = 300;
const byId = (id) => document.getElementById(id);
const { tree, mode, branching } = form.elements;

const editor = new Editor(byId("edit"), saveEdit);
const practice = new Practice(byId("practice"), (marks) => ask("check", marks).catch(report));
let stepper = null;
let latest = 0;
let typing = null;

function setTree(text) {
  tree.value = text;
  branching.value = "";
  return refresh();
}

async function saveEdit(json) {
  const turn = ++latest;
  try {
    const { text } = await ask("text", { tree: json, branching: null });
    if (turn === latest) setTree(text);
  } catch ({ cause, message }) {
    report({ message: cause ?? message }); // its line and column are in text that nobody typed
  }
}

async function refresh() {
  clearTimeout(typing);
  writeAddress();
  const turn = ++latest;
  const wanted = mode.value;
  byId("notice").textContent = "";
  byId("views").ariaBusy = "true";
  const reply = await ask(wanted === "watch" ? "search" : "bare").catch((error) => error);
  if (turn !== latest) return;
  byId("views").ariaBusy = "false";
  const failed = reply instanceof Error;
  byId("views").inert = failed; // the last good tree stays in sight, dimmed
  byId("problem").hidden = true;
  stepper?.pause();
  if (failed) return report(reply);
  for (const view of byId("views").children) view.hidden = view.id !== wanted;
  if (wanted === "watch") stepper = new Stepper(byId("watch"), reply);
  else if (wanted === "edit") editor.show(reply);
  else practice.show(reply, JSON.stringify(question()));
}

function report({ message, line, column }) {
  const [text, button] = byId("problem").children;
  byId("problem").hidden = false;
  text.textContent = message;
  button.hidden = !line;
  button.onclick = () => {
    const lines = tree.value.split("\n");
    const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
    const at = before.join("\n").length;
    tree.focus();
    tree.setSelectionRange(at, at + 1);
  };
}

async function save(kind) {
  const { text } = await ask(`file/${kind}`);
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: `tree.${kind}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function share() {
  try {
    await navigator.clipboard.writeText(location.href);
    byId("notice").textContent = "Link copied.";
  } catch {
    byId("notice").textContent = "Copy the link from the address bar.";
  }
}

function start() {
  fillFromAddress(EXAMPLES[0].tree);
  refresh();
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  if (!target.name) return;
  clearTimeout(typing);
  if (target === tree) typing = setTimeout(refresh, TYPING_MILLISECONDS);
  else refresh();
};
byId("modes").oninput = refresh;
byId("examples").append(...EXAMPLES.map(({ title }, index) => new Option(title, index)));
byId("examples").onchange = ({ target }) => {
  if (!target.value) return;
  const example = EXAMPLES[target.value];
  form.elements.algorithm.value = example.algorithm ?? "alphabeta";
  setTree(example.tree);
};
tree.addEventListener("input", () => (byId("examples").value = ""));
byId("random").onclick = async () => {
  const reply = await fetch(`/trees/exercise?seed=${Math.floor(Math.random() * 1e9)}`);
  mode.value = "practice";
  byId("examples").value = "";
  setTree((await reply.json()).tree);
};
byId("share").onclick = share;
for (const button of document.querySelectorAll("[data-save]")) {
  button.onclick = () => save(button.dataset.save).catch(report);
}
document.addEventListener("keydown", (event) => {
  const elsewhere = event.target.closest("form, #modes");
  if (!elsewhere && !byId("watch").hidden && !byId("views").inert) stepper.onKey(event);
});
addEventListener("hashchange", start);
start();
