// The editor's buttons and shortcuts: what they do, and how they show the editor's state.

import {
  byId,
  clamp,
  counted,
  isOnScreen,
  saveFile,
  setEnabled,
  setPressed,
  setShown,
  setText,
} from "./dom.js";
import { showCursor } from "./gestures.js";
import { isSwitchable, removesAnything } from "./marks.js";
import { cancelActivities, clearNotice, guarded, notify, onClick, onFiles } from "./news.js";
import { closePhoto } from "./opening.js";
import { remove, tryAgain } from "./removal.js";
import { download, importMask, maskFile, reusableMarks } from "./saving.js";
import {
  findPeople,
  findText,
  outlinedObject,
  roughMarks,
  stepReading,
  study,
  tighten,
} from "./selecting.js";
import { changed, editor, ORIGINAL, onChange } from "./state.js";
import { centre, fit, toStage, view, zoomBy } from "./view.js";

const TOOLS = ["click", "brush", "eraser"];
const ZOOM_STEP = 1.5;
const BRUSH_STEP = 1.2;
const TAP = matchMedia("(pointer: coarse)").matches ? "Tap" : "Click";

const brushSize = byId("brush-size");

function chooseTool(tool) {
  changed({ tool, split: null, refining: null });
  if (tool === "click" && !editor.photo.running) study(editor.photo);
}

function travel(direction) {
  if (editor.photo.running) return;
  editor.photo.history[direction]();
  changed({ refining: null, split: editor.photo.version === ORIGINAL ? null : editor.split });
}

function resizeBrush(factor) {
  const size = editor.brushPx * factor;
  changed({ brushPx: clamp(Math.round(size), Number(brushSize.min), Number(brushSize.max)) });
}

/** Through the middle of what was last removed. */
function firstSplit({ removal }) {
  return removal ? clamp(toStage([(removal.box[0] + removal.box[2]) / 2, 0])[0] / view.width, 0.1, 0.9) : 0.5;
}

const refine = (part) => changed({ refining: editor.refining === part ? null : part });

const actions = {
  "tool-click": () => chooseTool("click"),
  "tool-brush": () => chooseTool("brush"),
  "tool-eraser": () => chooseTool("eraser"),
  "find-people": findPeople,
  "find-text": findText,
  remove,
  "try-again": tryAgain,
  undo: () => travel("undo"),
  redo: () => travel("redo"),
  compare: () => changed({ split: editor.split === null ? firstSplit(editor.photo) : null }),
  smaller: () => stepReading(-1),
  larger: () => stepReading(1),
  "add-part": () => refine("points"),
  "drop-part": () => refine("exclude"),
  tighten,
  "zoom-in": () => zoomBy(ZOOM_STEP),
  "zoom-out": () => zoomBy(1 / ZOOM_STEP),
  "zoom-fit": fit,
  "open-menu": () => byId("menu").showModal(),
  "open-download": () => byId("downloads").showModal(),
  "open-another": () => byId("photo-input").click(),
  "import-mask": () => byId("mask-input").click(),
  "export-mask": async () => saveFile(await maskFile()),
  async "delete-photo"() {
    await closePhoto();
    notify("Your photo and its edits were deleted from the server.");
  },
};

const shortcuts = {
  c: actions["tool-click"],
  b: actions["tool-brush"],
  e: actions["tool-eraser"],
  p: findPeople,
  t: findText,
  r: remove,
  o: () => changed({ isPeeking: true }),
  "[": () => resizeBrush(1 / BRUSH_STEP),
  "]": () => resizeBrush(BRUSH_STEP),
  "+": actions["zoom-in"],
  "=": actions["zoom-in"],
  "-": actions["zoom-out"],
  0: fit,
  1: () => zoomBy(1 / view.scale),
  escape() {
    cancelActivities();
    clearNotice();
    changed({ split: null, refining: null });
  },
  "ctrl z": actions.undo,
  "ctrl shift z": actions.redo,
  "ctrl y": actions.redo,
};

for (const [id, action] of Object.entries(actions)) onClick(id, action);
for (const button of byId("downloads").querySelectorAll("[data-kind]")) {
  button.onclick = guarded(() => download(button.dataset.kind));
}
onFiles("mask-input", ([file]) => importMask(file));
byId("split").oninput = ({ target }) => changed({ split: target.value / 100 });
brushSize.oninput = () => {
  changed({ brushPx: brushSize.valueAsNumber });
  showCursor(centre());
};
brushSize.onpointerleave = brushSize.onblur = () => showCursor(null);

addEventListener("keydown", (event) => {
  if (!isOnScreen("editor") || event.altKey || document.querySelector("dialog[open]")) return;
  const modifiers = event.ctrlKey || event.metaKey ? `ctrl ${event.shiftKey ? "shift " : ""}` : "";
  const action = shortcuts[modifiers + event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  guarded(action)();
});
addEventListener("keyup", ({ key }) => key.toLowerCase() === "o" && changed({ isPeeking: false }));
addEventListener("blur", () => changed({ isPeeking: false }));

function hintFor(photo) {
  const found = photo.marks.filter(isSwitchable);
  const going = found.filter((mark) => !mark.stays).length;
  if (photo.running) return "Filling the gap…";
  if (editor.split !== null) return "Drag to compare. Choose a tool to go on.";
  if (editor.refining) return `${TAP} the part to ${editor.refining === "points" ? "add" : "leave out"}.`;
  if (editor.tool === "eraser") return "Rub out the marks where the photo should stay.";
  if (found.length && editor.tool === "click") {
    const [one, many] =
      found.at(-1).kind === "person" ? ["person", "people"] : ["piece of text", "pieces of text"];
    const what = found.every((mark) => mark.kind === found[0].kind)
      ? counted(found.length, one, many)
      : found.length;
    return `Found ${what}, ${going} to remove. ${TAP} one to switch.`;
  }
  if (removesAnything(photo.marks)) return "Ready to remove. Mark any shadow too.";
  if (photo.removal) return "Done. Download it, or mark something else.";
  if (editor.tool === "click") return `${TAP} what should go, or drag a box around it.`;
  return "Paint over what should go, then press Remove.";
}

function showTools(photo) {
  const isComparing = editor.split !== null;
  const object = !isComparing && editor.tool === "click" && outlinedObject(photo);
  for (const tool of TOOLS) setPressed(`tool-${tool}`, !isComparing && editor.tool === tool);
  setShown("brush-options", !isComparing && editor.tool !== "click");
  brushSize.value = editor.brushPx;
  setShown("object-options", object);
  setEnabled("smaller", object?.reading > 0);
  setEnabled("larger", object?.reading < object?.readings?.length - 1);
  setPressed("add-part", editor.refining === "points");
  setPressed("drop-part", editor.refining === "exclude");
  setShown("tighten", !isComparing && !photo.running && roughMarks(photo).length);
  setShown("to-batch", editor.hasBatch && reusableMarks(photo));
}

function showComparison(photo) {
  const isComparing = editor.split !== null;
  setEnabled("compare", photo.version !== ORIGINAL && !photo.running);
  setPressed("compare", isComparing);
  setShown("compare-options", isComparing);
  setShown("divider", isComparing && !editor.isPeeking);
  setShown("original-tag", editor.isPeeking);
  byId("split").value = 100 * editor.split;
  byId("divider").style.left = `${100 * editor.split}%`;
}

onChange((photo) => {
  const { name, width, height, format = "" } = photo.facts;
  const isMarked = removesAnything(photo.marks) || photo.marking.size > 0;
  setText("photo-name", name);
  setText("photo-size", `${width} × ${height}`);
  setText(
    "original-format",
    `${format.toUpperCase()}, ${width} × ${height}, like the original`.replace(/^, /, ""),
  );
  setText("zoom-level", `${Math.round(100 * view.scale)}%`);
  setText("hint", hintFor(photo));
  setEnabled("zoom-fit", !view.isFitted);
  setEnabled("undo", photo.history.canUndo && !photo.running);
  setEnabled("redo", photo.history.canRedo && !photo.running);
  setShown("try-again", photo.removal?.canRepeat && !isMarked);
  byId("remove").classList.toggle("primary", isMarked && !photo.running);
  byId("open-download").classList.toggle(
    "primary",
    photo.version !== ORIGINAL && !isMarked && !photo.running,
  );
  byId("editor").setAttribute("aria-busy", Boolean(photo.running));
  showTools(photo);
  showComparison(photo);
});
