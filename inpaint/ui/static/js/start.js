// The ways in: picking, dropping and pasting photos, and the examples.

import { addToBatch, discardBatch, findWatermark } from "./batch.js";
import { byId, isOnScreen, make, setShown, staticUrl } from "./dom.js";
import { guarded, notify, onClick, onFiles } from "./news.js";
import { openPhoto } from "./opening.js";
import { clickAt, findText } from "./selecting.js";
import { Refusal } from "./server.js";
import { changed, editor } from "./state.js";

function openFiles(files) {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  return files.length > 1 || isOnScreen("batch") ? addToBatch(files) : openPhoto(files[0]);
}

/** The files of what was dropped, and those that lie directly in a dropped folder. */
async function droppedFiles(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const lists = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
  });
  return (await Promise.all(lists)).flat();
}

async function filesIn(folder) {
  const reader = folder.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return Promise.all(files);
    for (const entry of entries.filter(({ isFile }) => isFile)) {
      files.push(new Promise((resolve, reject) => entry.file(resolve, reject)));
    }
  }
}

onClick("choose", () => byId("photo-input").click());
onFiles("photo-input", openFiles);
addEventListener(
  "paste",
  guarded(({ clipboardData: { files } }) => files.length && openFiles([...files])),
);
addEventListener("dragover", (event) => {
  event.preventDefault();
  setShown("drop-veil", event.dataTransfer.types.includes("Files"));
});
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || setShown("drop-veil", false));
addEventListener(
  "drop",
  guarded(async (event) => {
    event.preventDefault();
    setShown("drop-veil", false);
    const files = await droppedFiles(event.dataTransfer);
    if (files.length) await openFiles(files);
    else notify("There was no photo in that. Save the picture first, then drop its file here.");
  }),
);

async function fetchExample(name) {
  const response = await fetch(staticUrl(`examples/${name}`)).catch(() => null);
  if (!response?.ok) throw new Refusal("The example could not be loaded. Please try again in a moment.");
  return new File([await response.blob()], name, { type: "image/jpeg" });
}

/** Opens the example and marks what should go. The visitor presses Remove. */
async function tryExample({ files: names, method, point }) {
  const files = await Promise.all(names.map(fetchExample));
  if (method === "watermark") {
    await discardBatch();
    await addToBatch(files, method);
    return findWatermark();
  }
  await openPhoto(files[0]);
  if (editor.photo?.file !== files[0]) return;
  if (method === "text") return findText();
  changed({ tool: "click" });
  return clickAt(point);
}

export function showExamples({ examples, credits }) {
  byId("credits").textContent = credits;
  for (const example of examples) {
    const picture = make("img", {
      src: staticUrl(`examples/${example.card}`),
      alt: "",
      width: 480,
      height: 300,
    });
    const button = make("button", { type: "button", onclick: guarded(() => tryExample(example)) });
    button.append(make("span", { className: "pair" }, picture), make("b", {}, example.title));
    byId("examples").append(make("li", {}, button));
  }
}
