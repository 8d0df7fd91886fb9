// What pressing, moving and letting go do with each tool. Points are on the stage.

import { clamp } from "./dom.js";
import { clickAt, selectBox } from "./selecting.js";
import { changed, editor } from "./state.js";
import { boxBetween, toPhoto, view } from "./view.js";

const TAP_PX = 8; // a finger that moved less has tapped
const POINT_SPACING = 0.15; // of the brush's size

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

const rounded = (point) => toPhoto(point).map((value) => Math.round(value * 10) / 10);

function stroke(start) {
  const { photo } = editor;
  let mark = {
    kind: editor.tool,
    radius: Math.max(0.5, editor.brushPx / 2 / view.scale),
    points: [rounded(start)],
  };
  let last = start;
  const reaching = (point) =>
    distance(point, last) ? { ...mark, points: [...mark.points, rounded(point)] } : mark;
  changed({ draft: mark });
  return {
    move(point) {
      const draft = reaching(point);
      if (distance(point, last) >= Math.max(2, POINT_SPACING * editor.brushPx)) [mark, last] = [draft, point];
      changed({ draft });
    },
    release: (point) => photo.setMarks([...photo.marks, reaching(point)]),
  };
}

function clickOrBox(start, keys) {
  const corner = toPhoto(start);
  const refining = keys.altKey ? "exclude" : keys.shiftKey ? "points" : editor.refining;
  return {
    move(point) {
      changed({
        draft: distance(point, start) < TAP_PX ? null : { box: boxBetween(corner, toPhoto(point)) },
      });
    },
    release: (point) =>
      distance(point, start) < TAP_PX
        ? clickAt(corner, refining)
        : selectBox(boxBetween(corner, toPhoto(point))),
  };
}

function slide(start) {
  const move = ([x]) => changed({ split: clamp(x / view.width, 0, 1) });
  move(start);
  return { move, release: move };
}

/** Begins to use the current tool. Returns { move, release }; dropping it cancels the use. */
export function press(point, keys) {
  const { photo } = editor;
  const use =
    editor.split !== null ? slide(point) : editor.tool === "click" ? clickOrBox(point, keys) : stroke(point);
  return {
    move: (to) => editor.photo === photo && use.move(to),
    release(at) {
      changed({ draft: null });
      return editor.photo === photo && use.release(at);
    },
  };
}
