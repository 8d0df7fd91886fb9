// Marks, in the photo's pixels. Each has a `kind`:
//   "brush", "eraser"  points, radius
//   "object"           rings, box; the `prompt` behind it, its `readings` and which `reading` is shown
//   "person", "text"   rings, box, stays
//   "mask", "tight"    rings

const TEXT_REACH = 0.3; // of a line's height: letters are too thin to hit

const TILED_FROM = 4; // copies of one text

const paths = new WeakMap();
const probe = document.createElement("canvas").getContext("2d");

/** What the server does with the mark; null for lettering that stays. */
export function effectOf({ kind, stays }) {
  if (stays) return kind === "person" ? "protect" : null;
  return { eraser: "erase", text: "tight", tight: "tight" }[kind] ?? "remove";
}

export const removesAnything = (marks) => marks.some((mark) => ["remove", "tight"].includes(effectOf(mark)));

export const isSwitchable = (mark) => mark.kind === "person" || mark.kind === "text";

/** The marks that switch together: all copies of a tiled watermark, or else the mark alone. */
export function groupOf(marks, mark) {
  const copies = marks.filter((other) => other.text && other.text === mark.text);
  return copies.length >= TILED_FROM ? copies : [mark];
}

export function withSwitched(marks, mark) {
  const group = new Set(groupOf(marks, mark));
  return marks.map((other) => (group.has(other) ? { ...other, stays: !mark.stays } : other));
}

export function forServer(marks) {
  return marks
    .filter(effectOf)
    .map((mark) => ({ effect: effectOf(mark), points: mark.points, radius: mark.radius, rings: mark.rings }));
}

export const cornersOf = ([left, top, right, bottom]) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

export function pathOf(shape) {
  if (!paths.has(shape)) {
    const path = new Path2D();
    const toCentre = shape.rings ? 0.5 : 0; // rings name pixels
    for (const line of shape.rings ?? [shape.points]) {
      path.moveTo(line[0][0] + toCentre, line[0][1] + toCentre);
      for (const [x, y] of line) path.lineTo(x + toCentre + 0.001, y + toCentre); // no length draws no dot
      if (shape.rings) path.closePath();
    }
    paths.set(shape, path);
  }
  return paths.get(shape);
}

/** Fills a stroke or shape with the context's current style. */
export function paint(context, shape, edgePx = 1) {
  context.lineCap = context.lineJoin = "round";
  context.lineWidth = shape.rings ? edgePx : 2 * shape.radius;
  if (shape.rings) context.fill(pathOf(shape), "evenodd");
  context.stroke(pathOf(shape));
}

/** The topmost object, person or lettering at a point. */
export function markAt(marks, [x, y]) {
  return marks.findLast((mark) => {
    if (mark.kind !== "text") return mark.box && probe.isPointInPath(pathOf(mark), x, y, "evenodd");
    const reach = TEXT_REACH * Math.min(mark.box[2] - mark.box[0], mark.box[3] - mark.box[1]);
    probe.lineWidth = 2 * reach;
    probe.lineJoin = "round";
    return probe.isPointInStroke(pathOf(mark), x, y) || probe.isPointInPath(pathOf(mark), x, y);
  });
}
