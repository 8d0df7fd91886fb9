// Draws the marks over the photo, and a switch on each person and piece of lettering.

import { byId, clamp, icon, make } from "./dom.js";
import { cornersOf, effectOf, groupOf, isSwitchable, paint, pathOf, withSwitched } from "./marks.js";
import { guarded } from "./news.js";
import { editor, onChange } from "./state.js";
import { freshContext, toStage, view, whenChanged } from "./view.js";

const TINT = "#ff2d78";
const TINT_OPACITY = 0.5;
const OUTLINE_PX = 1.5;
const KEPT = "#12b886";
const MOST_WORDED_PINS = 6;
const PIN_PX = 15; // half its height

const canvas = byId("marks-canvas");
const sheet = document.createElement("canvas");
let pins = [];
let spinners = [];

function shownMarks(photo) {
  if (editor.isPeeking || editor.split !== null) return [];
  return photo.running?.fills.length ? photo.freeMarks : photo.marks;
}

/** Paints on `sheet` what would be removed, as the server will. */
function drawSheet(photo, marks) {
  const context = freshContext(sheet);
  context.save();
  context.beginPath();
  context.rect(0, 0, photo.facts.width, photo.facts.height);
  context.clip();
  context.fillStyle = context.strokeStyle = TINT;
  const isProtected = (mark) => effectOf(mark) === "protect";
  for (const mark of [...marks.filter((mark) => !mark.stays), ...marks.filter(isProtected)]) {
    const takesAway = mark.stays || mark.kind === "eraser";
    context.globalCompositeOperation = takesAway ? "destination-out" : "source-over";
    paint(context, mark);
  }
  context.restore();
}

function drawTintWithOutline(context) {
  const step = OUTLINE_PX * devicePixelRatio;
  context.save();
  context.resetTransform();
  for (const [x, y] of cornersOf([-1, -1, 1, 1]))
    context.drawImage(sheet, Math.round(x * step), Math.round(y * step));
  context.globalCompositeOperation = "source-in";
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.globalCompositeOperation = "destination-out";
  context.drawImage(sheet, 0, 0);
  context.globalCompositeOperation = "source-over";
  context.globalAlpha = TINT_OPACITY;
  context.drawImage(sheet, 0, 0);
  context.restore();
}

function drawDashed(context, shape, colour) {
  context.lineWidth = 2 / view.scale;
  context.lineJoin = "round";
  context.strokeStyle = "white";
  context.stroke(pathOf(shape));
  context.strokeStyle = colour;
  context.setLineDash([6 / view.scale, 4 / view.scale]);
  context.stroke(pathOf(shape));
  context.setLineDash([]);
}

function place(element, [x, y]) {
  element.style.translate = `${x}px ${y}px`;
}

/** Reuses the buttons, so that a switched one keeps the keyboard's focus. */
function drawPins(photo, marks) {
  for (const pin of pins.slice(marks.length)) pin.remove();
  pins = marks.map((mark, index) => {
    const pin = pins[index] ?? byId("pins").appendChild(make("button", { type: "button", className: "pin" }));
    const word = mark.stays ? "Stays" : "Goes";
    const subject = mark.kind === "text" ? `the text ${mark.text}` : `person ${index + 1}`;
    if (pin.dataset.word !== word)
      pin.replaceChildren(icon(mark.stays ? "check" : "close"), make("span", {}, word));
    pin.dataset.word = word;
    pin.setAttribute("aria-label", `${word}: ${subject}. Press to switch.`);
    pin.onclick = guarded(() => photo.setMarks(withSwitched(photo.marks, mark)));
    const [left, top] = toStage(mark.box.slice(0, 2));
    const [right, bottom] = toStage(mark.box.slice(2));
    pin.hidden = right < 0 || bottom < 0 || left > view.width || top > view.height;
    const x = clamp((left + right) / 2, 3 * PIN_PX, view.width - 3 * PIN_PX);
    place(pin, [x, Math.max(top - PIN_PX, PIN_PX)]);
    return pin;
  });
  byId("pins").classList.toggle("crowded", marks.length > MOST_WORDED_PINS);
}

function drawSpinners(points) {
  for (const spinner of spinners) spinner.remove();
  spinners = points.map((point) => {
    const spinner = byId("pins").appendChild(make("span", { className: "spinner" }));
    place(spinner, toStage(point));
    return spinner;
  });
}

function draw(photo) {
  const { draft } = editor;
  const marks = shownMarks(photo);
  const context = freshContext(canvas);
  const painted = draft?.points ? [...marks, draft] : marks;
  if (painted.length) {
    drawSheet(photo, painted);
    drawTintWithOutline(context);
  }
  for (const mark of marks.filter((mark) => mark.stays)) drawDashed(context, mark, KEPT);
  if (draft?.box) drawDashed(context, { rings: [cornersOf(draft.box)] }, TINT);
}

function drawButtons(photo) {
  const marks = photo.running ? [] : shownMarks(photo).filter(isSwitchable);
  drawPins(
    photo,
    marks.filter((mark) => groupOf(marks, mark)[0] === mark),
  );
  drawSpinners(photo.waitingClicks);
}

const inputs = (photo) => [
  photo.marks,
  photo.running?.fills.length > 0,
  editor.isPeeking || editor.split !== null,
];

onChange(whenChanged((photo) => [...inputs(photo), editor.draft], draw));
onChange(whenChanged((photo) => [...inputs(photo), photo.running, photo.waitingClicks], drawButtons));
