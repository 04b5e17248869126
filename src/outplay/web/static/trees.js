// The trees page: keeps the form, the address and the view of the chosen mode in agreement.
import { Stepper } from "/trees/assets/stepper.js";
import { Editor } from "./trees-editor.js";
import { EXAMPLES } from "./trees-examples.js";
import { Practice } from "./trees-practice.js";
import {
  address, ask, fillFrom, form, get, question, showTypedRoot, showWhatApplies, writeAddress,
} from "./trees-question.js";
import { savePicture, saveSheet } from "./trees-saving.js";

const TYPING_MILLISECONDS = 300;
const byId = (id) => document.getElementById(id);
const { tree, mode, branching, algorithm, players } = form.elements;

const editor = new Editor(byId("edit"), saveEdit);
const practice = new Practice(byId("practice"), check, offerUndo);
const undoable = [];
let stepper = null;
let latest = 0;
let typing = null;
let shown = Promise.resolve();

// Call it before the form is changed by anything but typing.
function offerUndo(restore = () => {}) {
  const before = address();
  undoable.push(() => {
    fillFrom(before);
    restore();
  });
  byId("undo").ariaDisabled = "false";
}

async function undo() {
  if (await editor.commit()) undoable.pop()?.(); // otherwise only the faulty value is dropped
  editor.typed.clear();
  byId("undo").ariaDisabled = String(!undoable.length);
  byId("examples").value = "";
  return refresh();
}

function setTree(text) {
  tree.value = text;
  branching.value = "";
  return refresh();
}

async function saveEdit(json, onValid) {
  const before = tree.value;
  try {
    const { text } = await ask("text", { tree: json, branching: null });
    onValid();
    if (tree.value !== before) return true; // the text has been typed in since, and counts for more
    offerUndo();
    await setTree(text);
    return true;
  } catch (error) {
    byId("undo").ariaDisabled = "false";
    // Its line and column are in text that nobody typed.
    report({ ...error, line: null, message: error.cause ?? error.message }, () => editor.commit());
    return false;
  }
}

// What is typed in the editor goes into the text first. An error shows, and can be tried again.
async function withEdits(action) {
  if (!(await editor.commit())) return;
  try {
    const result = await action();
    if (!byId("views").inert) byId("problem").hidden = true;
    else if (byId("problem").dataset.unreachable) refresh();
    return result;
  } catch (error) {
    report(error, () => withEdits(action));
  }
}

function check(marks) {
  return ask("check", marks).then(
    (reply) => ((byId("problem").hidden = true), reply),
    (error) => report(error, () => practice.check()),
  );
}

function refresh() {
  return (shown = redraw());
}

async function redraw() {
  clearTimeout(typing);
  showWhatApplies();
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
  if (failed) return report(reply, refresh);
  showTypedRoot(reply.root);
  for (const view of byId("views").children) view.hidden = view.id !== wanted;
  if (wanted === "watch") stepper = new Stepper(byId("watch"), reply);
  else if (wanted === "edit") editor.show(reply);
  else practice.show(reply, JSON.stringify(question()));
}

function report({ message, line, column, unreachable }, again) {
  const [text, goThere, tryAgain] = byId("problem").children;
  byId("problem").hidden = false;
  byId("problem").dataset.unreachable = unreachable ? "yes" : "";
  text.textContent = message;
  tryAgain.hidden = !unreachable;
  tryAgain.onclick = again;
  goThere.hidden = !line;
  goThere.onclick = () => {
    const lines = tree.value.split("\n");
    const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
    const at = before.join("\n").length;
    tree.focus();
    tree.setSelectionRange(at, at + 1);
  };
}

async function share() {
  writeAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    byId("notice").textContent = "Link copied.";
  } catch {
    byId("notice").textContent = "Copy the link from the address bar.";
  }
}

async function randomExercise() {
  const wanted = { seed: Math.floor(Math.random() * 1e9), wins: algorithm.value === "mcts" };
  if (algorithm.value === "maxn") wanted.players = players.value || 3;
  if (algorithm.value === "mcts" && players.value) wanted.players = players.value;
  const reply = await get(`exercise?${new URLSearchParams(wanted)}`);
  offerUndo();
  mode.value = algorithm.value === "mcts" ? "watch" : "practice";
  byId("examples").value = "";
  await setTree(reply.tree);
}

function showExample({ title, ...settings }) {
  const { root, strict, fail_hard, right_to_left } = question();
  const chosen = byId("examples").value;
  offerUndo();
  fillFrom({ root, strict, fail_hard, right_to_left, mode: mode.value, ...settings });
  byId("examples").value = chosen;
  return refresh();
}

async function changeMode() {
  if (await editor.commit()) return refresh();
  mode.value = "edit";
}

async function onKey(event) {
  const { target, key } = event;
  const isTyping = target.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])");
  if ((event.ctrlKey || event.metaKey) && key === "z" && !isTyping) return undo();
  if (key === "Escape") for (const menu of document.querySelectorAll(".menu")) menu.open = false;
  const isControl = target.closest("form, #modes, .menu") && !/^[nc]$/i.test(key);
  if (isTyping || isControl || target.matches("select") || mode.value !== "watch") return;
  if (byId("watch").hidden || byId("views").ariaBusy === "true") await shown;
  if (!byId("watch").hidden && !byId("views").inert) stepper.onKey(event);
}

function start() {
  editor.typed.clear();
  fillFrom(location.hash.slice(1), EXAMPLES[0].tree);
  refresh();
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  if (!target.name) return;
  clearTimeout(typing);
  if (target === tree) editor.typed.clear();
  if (target.matches("select, [type=checkbox]")) refresh();
  else typing = setTimeout(refresh, TYPING_MILLISECONDS);
};
byId("modes").oninput = () => (shown = changeMode());
// After a click, the arrow keys are for stepping. From the keyboard, they still choose the mode.
byId("modes").onclick = ({ detail, target }) => detail && target.blur();
byId("examples").append(...EXAMPLES.map(({ title }, index) => new Option(title, index)));
byId("examples").onchange = ({ target: { value } }) => value && withEdits(() => showExample(EXAMPLES[value]));
tree.addEventListener("input", () => (byId("examples").value = ""));
byId("random").onclick = () => withEdits(randomExercise);
byId("undo").onclick = undo;
byId("share").onclick = async () => (await editor.commit()) && share();
for (const button of document.querySelectorAll("[data-save], [data-sheet]")) {
  button.onclick = () => withEdits(() => (button.dataset.save ? savePicture : saveSheet)(button.dataset));
}
document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu")) menu.open &&= menu.contains(target) || !target.isConnected;
});
document.addEventListener("keydown", onKey);
addEventListener("hashchange", start);
start();
