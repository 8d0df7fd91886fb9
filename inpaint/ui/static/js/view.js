// Which part of the photo the stage shows. Points are [x, y]; boxes are [left, top, right, bottom].

import { byId, clamp } from "./dom.js";
import { changed, editor } from "./state.js";

const MARGIN_PX = 12;
const MOST_ZOOM = 16;

const stage = byId("stage");

/** stage point = photo point * scale + [x, y] */
export const view = { scale: 1, x: 0, y: 0, width: 0, height: 0, isFitted: true };

export const toPhoto = ([x, y]) => [(x - view.x) / view.scale, (y - view.y) / view.scale];

export const toStage = ([x, y]) => [x * view.scale + view.x, y * view.scale + view.y];

export const centre = () => [view.width / 2, view.height / 2];

export function fittingScale() {
  const { width, height } = editor.photo.facts;
  const scale = Math.min((view.width - 2 * MARGIN_PX) / width, (view.height - 2 * MARGIN_PX) / height);
  return clamp(scale, 0.001, MOST_ZOOM / 2);
}

/** The box between two points, cut to the photo and widened to whole pixels. */
export function boxBetween([x1, y1], [x2, y2]) {
  const { width, height } = editor.photo.facts;
  return [
    clamp(Math.floor(Math.min(x1, x2)), 0, width),
    clamp(Math.floor(Math.min(y1, y2)), 0, height),
    clamp(Math.ceil(Math.max(x1, x2)), 0, width),
    clamp(Math.ceil(Math.max(y1, y2)), 0, height),
  ];
}

export const visibleBox = () => boxBetween(toPhoto([0, 0]), toPhoto([view.width, view.height]));

export function fit() {
  view.isFitted = true;
  settle();
}

export function zoomBy(factor, around = centre()) {
  if (!editor.photo?.facts) return;
  const [x, y] = toPhoto(around);
  view.scale = clamp(view.scale * factor, fittingScale(), MOST_ZOOM);
  view.isFitted = view.scale === fittingScale();
  view.x = around[0] - x * view.scale;
  view.y = around[1] - y * view.scale;
  settle();
}

export function panBy(right, down) {
  view.x += right;
  view.y += down;
  settle();
}

function settle() {
  if (!editor.photo?.facts || !stage.clientWidth) return;
  view.width = stage.clientWidth;
  view.height = stage.clientHeight;
  if (view.isFitted) view.scale = fittingScale();
  view.x = keepInSight(view.x, view.width, editor.photo.facts.width * view.scale);
  view.y = keepInSight(view.y, view.height, editor.photo.facts.height * view.scale);
  changed();
}

/** The middle of the stage stays on the photo, so every corner can be brought there. */
function keepInSight(offset, stageSide, photoSide) {
  return view.isFitted
    ? (stageSide - photoSide) / 2
    : clamp(offset, stageSide / 2 - photoSide, stageSide / 2);
}

/** A canvas's context, cleared, as large as the stage, and drawing in the photo's pixels. */
export function freshContext(canvas, options) {
  const [width, height] = [view.width, view.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", options);
  context.resetTransform();
  context.globalCompositeOperation = "source-over";
  context.clearRect(0, 0, width, height);
  context.setTransform(...[view.scale, 0, 0, view.scale, view.x, view.y].map((n) => n * devicePixelRatio));
  return context;
}

/** `draw`, put off to the next frame and skipped while `inputs()` stay the same. */
export function whenChanged(inputs, draw) {
  let drawn = [];
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      if (!editor.photo || !view.width) return;
      const now = [editor.photo, ...Object.values(view), devicePixelRatio, ...inputs(editor.photo)];
      if (now.some((input, index) => input !== drawn[index])) draw(editor.photo);
      drawn = now;
    });
  };
}

new ResizeObserver(settle).observe(stage);
