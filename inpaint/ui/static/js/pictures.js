// Pictures of each version: one of the whole photo, and a sharp one of the part that is zoomed in on.
// A piece is { box, image }.

import { setup } from "./dom.js";
import { changed } from "./state.js";
import { fittingScale, view, visibleBox } from "./view.js";

const VERSIONS_KEPT = 4;
const SOFTEST = 0.95; // picture pixels for each pixel of the screen

export const colorSpace = matchMedia("(color-gamut: p3)").matches ? "display-p3" : "srgb";

const albums = new WeakMap();

const longSide = ([left, top, right, bottom]) => Math.max(right - left, bottom - top);

export const densityOf = ({ box, image }) => Math.max(image.width, image.height) / longSide(box);

/** { whole, close }, either of which may still be missing, and `early` pieces that stand in until then. */
export function piecesOf(photo, version) {
  if (!albums.has(photo)) albums.set(photo, new Map());
  const album = albums.get(photo);
  const pieces = album.get(version) ?? {};
  album.delete(version); // a Map keeps its order, so the first is the least recently used
  album.set(version, pieces);
  if (album.size > VERSIONS_KEPT) album.delete(album.keys().next().value);
  return pieces;
}

export function fetchPicture(photo, version, box, sidePx, signal) {
  const order = { version, box, long_side_px: Math.min(Math.ceil(sidePx), setup.limits.pictureSide) };
  return photo.visit.file("picture", order, signal);
}

async function fetchPiece(photo, version, box, scale, signal) {
  const file = await fetchPicture(photo, version, box, longSide(box) * scale * devicePixelRatio, signal);
  return { box, image: await createImageBitmap(file) };
}

function isEnough(piece, box) {
  if (!piece || piece.box.some((edge, side) => (side < 2 ? edge > box[side] : edge < box[side])))
    return false;
  return densityOf(piece) >= SOFTEST * Math.min(view.scale * devicePixelRatio, 1 / SOFTEST);
}

export const bestPieces = ({ whole, close, early = [] }) => (whole ? [whole, close].filter(Boolean) : early);

/** A piece from the server's { box, picture }, whose picture is a data URL. */
export async function decodePiece({ box, picture }) {
  const text = atob(picture.slice(picture.indexOf(",") + 1));
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return { box, image: await createImageBitmap(new Blob([bytes])) };
}

/** Shows a new version without waiting for its pictures: as the current one, with a patch on it. */
export async function patchUp(photo, version, patch) {
  const before = bestPieces(piecesOf(photo, photo.version));
  piecesOf(photo, version).early = patch ? [...before, await decodePiece(patch)] : before;
}

export async function loadWhole(photo, version) {
  const pieces = piecesOf(photo, version);
  const box = [0, 0, photo.facts.width, photo.facts.height];
  pieces.loading ??= fetchPiece(photo, version, box, Math.max(fittingScale(), 0.05));
  try {
    pieces.whole = await pieces.loading;
    pieces.early = [];
  } catch (error) {
    pieces.loading = null;
    throw error;
  }
  changed();
}

/** Resolves once what is in view is as sharp as the screen can show. */
export async function loadView(photo, version, signal) {
  const pieces = piecesOf(photo, version);
  if (!pieces.loading || !pieces.whole) await loadWhole(photo, version);
  const box = visibleBox();
  const isEmpty = box[0] === box[2] || box[1] === box[3];
  if (isEmpty || isEnough(pieces.whole, box) || isEnough(pieces.close, box)) return;
  pieces.close = await fetchPiece(photo, version, box, view.scale, signal);
  changed();
}
