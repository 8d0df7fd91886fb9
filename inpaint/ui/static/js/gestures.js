// Mouse, touch, pen, wheel and arrow keys on the stage.

import { byId, clamp } from "./dom.js";
import { guarded } from "./news.js";
import { changed, editor, onChange } from "./state.js";
import { press } from "./tools.js";
import { centre, panBy, view, zoomBy } from "./view.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_STEP_PX = 10;
const PAN_STEP_PX = 60;
const WHEEL_LINE_PX = 30;

const stage = byId("stage");
const cursor = byId("cursor");
const pointers = new Map();
let use = null; // of the current tool, while one pointer or Enter is down
let cursorAt = null;
let isSpaceDown = false;

function pointOf(event) {
  const { left, top } = stage.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

export function showCursor(point) {
  cursorAt = point;
  cursor.hidden = !point || editor.split !== null;
  if (point) cursor.style.translate = `${point[0]}px ${point[1]}px`;
}

function dropUse() {
  use = null;
  changed({ draft: null });
}

const release = guarded((point) => {
  const finished = use;
  use = null;
  return finished?.release(point);
});

/** The middle of the pointers, and how far apart they are. */
function grip() {
  const [a, b = a] = pointers.values();
  return { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, span: Math.hypot(a[0] - b[0], a[1] - b[1]) };
}

stage.onpointerdown = (event) => {
  if (!editor.photo?.facts || event.target.closest("button")) return;
  stage.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, pointOf(event));
  if (pointers.size > 1) dropUse();
  else if (event.button === 0 && !isSpaceDown) use = press(pointOf(event), event);
};

stage.onpointermove = (event) => {
  const point = pointOf(event);
  stage.classList.remove("by-keys");
  showCursor(event.pointerType === "touch" && !use ? null : point);
  if (!pointers.has(event.pointerId)) return;
  const before = grip();
  pointers.set(event.pointerId, point);
  if (use) return use.move(point);
  const after = grip();
  if (before.span && after.span) zoomBy(after.span / before.span, [before.x, before.y]);
  panBy(after.x - before.x, after.y - before.y);
};

stage.onpointerup = (event) => {
  if (pointers.delete(event.pointerId)) release(pointOf(event));
};

stage.onpointercancel = (event) => {
  pointers.delete(event.pointerId);
  dropUse();
};

stage.onpointerleave = () => showCursor(null);
// Chromium takes a quick stroke for a fling, and would spend the next tap on stopping it.
stage.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
stage.oncontextmenu = (event) => event.preventDefault();

stage.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const [right, down] = [event.deltaX, event.deltaY].map(
      (delta) => delta * (event.deltaMode ? WHEEL_LINE_PX : 1),
    );
    if (event.shiftKey || Math.abs(right) > Math.abs(down)) panBy(-right, -down);
    // A touchpad's pinch comes as a wheel with Ctrl, in small steps.
    else zoomBy(Math.exp(-clamp(down * (event.ctrlKey ? 0.01 : 0.002), -0.5, 0.5)), pointOf(event));
  },
  { passive: false },
);

function moveCursor(right, down) {
  const [x, y] = cursorAt ?? centre();
  stage.classList.add("by-keys");
  showCursor([clamp(x + right, 0, view.width), clamp(y + down, 0, view.height)]);
  use?.move(cursorAt);
}

stage.onkeydown = (event) => {
  if (event.target !== stage || !editor.photo?.facts) return;
  if (event.key in ARROWS) {
    const [right, down] = ARROWS[event.key];
    if (event.shiftKey) panBy(-right * PAN_STEP_PX, -down * PAN_STEP_PX);
    else moveCursor(right * ARROW_STEP_PX, down * ARROW_STEP_PX);
  } else if (event.key === "Enter") {
    moveCursor(0, 0);
    if (!event.repeat) use ??= press(cursorAt, event);
  } else return;
  event.preventDefault();
};

stage.onkeyup = (event) => event.key === "Enter" && !pointers.size && release(cursorAt ?? centre());
stage.onblur = () => !pointers.size && release(cursorAt ?? centre());

function holdSpace(isDown) {
  isSpaceDown = isDown;
  stage.classList.toggle("grabbing", isDown);
}

addEventListener("keydown", (event) => {
  if (event.key !== " " || !stage.matches(":hover, :focus")) return;
  if (stage.matches(":hover") && !event.target.matches(":focus-visible")) stage.focus(); // or it would press a button
  holdSpace(true);
});
addEventListener("keyup", (event) => event.key === " " && holdSpace(false));
addEventListener("blur", () => holdSpace(false));

onChange(() => {
  stage.dataset.tool = editor.split === null ? editor.tool : "compare";
  cursor.style.setProperty("--size", editor.tool === "click" ? "16px" : `${editor.brushPx}px`);
  showCursor(cursorAt);
});
