// Downloads: pictures of the tree, and worksheets.
import { element } from "/trees/assets/drawing.js";
import { ask } from "./trees-question.js";

export async function savePicture({ save: kind, question }) {
  const alone = question !== undefined;
  download(await ask(`file/${kind}?question=${alone}`), `${alone ? "question" : "tree"}.${kind}`);
}

export async function saveSheet({ sheet }) {
  const number = Number(document.getElementById("sheet-number").value);
  const dice = document.getElementById("sheet-dice").checked;
  const reply = await ask(`worksheet?answers=${sheet === "key"}`, { number, dice });
  download(reply, `worksheet-${number}${sheet === "key" ? "-key" : ""}.pdf`);
}

function download({ text, base64 }, name) {
  const content = text ?? Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
