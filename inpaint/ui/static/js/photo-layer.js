// Draws the photo: its current version, the levels of a running removal, and the original beside it.

import { byId, setShown } from "./dom.js";
import { report } from "./news.js";
import { bestPieces, colorSpace, densityOf, loadView, piecesOf } from "./pictures.js";
import { editor, ORIGINAL, onChange } from "./state.js";
import { freshContext, toStage, view, whenChanged } from "./view.js";

const REST_MS = 120; // after the view last moved
const BLOCKY_FROM = 3; // screen pixels for each of the photo's

const canvas = byId("photo-canvas");
let standIn = {}; // what was drawn last: it stays until the next version's picture has come
let restTimer;
let sharpening;

const originalShare = () => (editor.isPeeking ? 1 : (editor.split ?? 0));

const shownVersions = (photo) => (originalShare() ? [photo.version, ORIGINAL] : [photo.version]);

function drawPiece(context, piece) {
  const [left, top, right, bottom] = piece.box;
  context.imageSmoothingEnabled = densityOf(piece) < 1 || view.scale < BLOCKY_FROM;
  context.imageSmoothingQuality = densityOf(piece) > 2 * view.scale * devicePixelRatio ? "high" : "low";
  context.drawImage(piece.image, left, top, right - left, bottom - top);
}

function drawVersion(context, pieces) {
  for (const piece of pieces) {
    const [left, top, right, bottom] = piece.box;
    // What lies below would show through a transparent photo.
    const edge = 1 / view.scale;
    context.clearRect(left + edge, top + edge, right - left - 2 * edge, bottom - top - 2 * edge);
    drawPiece(context, piece);
  }
}

function placeChequers({ width, height }) {
  const [right, bottom] = toStage([width, height]);
  const gaps = [view.y, view.width - right, view.height - bottom, view.x];
  byId("chequers").style.inset = gaps.map((gap) => `${Math.max(0, gap + 1)}px`).join(" ");
}

function draw(photo) {
  const context = freshContext(canvas, { colorSpace });
  const pieces = bestPieces(piecesOf(photo, photo.version));
  if (pieces.length) standIn = { photo, pieces };
  if (standIn.photo === photo) drawVersion(context, standIn.pieces);
  setShown("chequers", standIn.photo === photo && photo.facts.has_alpha);
  placeChequers(photo.facts);
  for (const fill of photo.running?.fills ?? []) if (fill) drawPiece(context, fill);
  if (originalShare()) {
    context.save();
    context.beginPath();
    context.rect(0, 0, (originalShare() * view.width - view.x) / view.scale, photo.facts.height);
    context.clip();
    drawVersion(context, bestPieces(piecesOf(photo, ORIGINAL)));
    context.restore();
  }
  canvas.dataset.version = pieces.length ? photo.version : "";
  sharpenSoon(photo, pieces.length ? REST_MS : 0);
}

function sharpenSoon(photo, delayMs) {
  clearTimeout(restTimer);
  if (!photo.visit.token) return;
  restTimer = setTimeout(() => {
    if (editor.photo !== photo) return;
    sharpening?.abort();
    sharpening = new AbortController();
    for (const version of shownVersions(photo)) {
      loadView(photo, version, sharpening.signal).catch((error) => editor.photo === photo && report(error));
    }
  }, delayMs);
}

function inputs(photo) {
  const fills = photo.running?.fills;
  const images = shownVersions(photo).flatMap((version) => bestPieces(piecesOf(photo, version)));
  return [
    photo.visit.token,
    photo.version,
    fills?.length ? fills : null,
    originalShare(),
    images.length,
    ...images,
  ];
}

onChange(whenChanged(inputs, draw));
