// The strip of the pyramid's levels, for the largest hole of the latest removal.

import { byId, dataUrl, make, setShown } from "./dom.js";
import { colorSpace, fetchPicture } from "./pictures.js";
import { onChange } from "./state.js";
import { openViewer } from "./viewer.js";

const THUMBNAIL_PX = 200;
const ENLARGED_PX = 2048;
const JOBS = {
  content: "Content: a small sketch of what belongs in the gap.",
  texture: "Texture: twice as sharp as the step before, with detail from the rest of the photo.",
  detail: "Detail: the finished fill, at the photo's own size.",
};

const list = byId("levels");
let shown = null;

const pictureOf = async (photo, version, box, sidePx) =>
  dataUrl(await fetchPicture(photo, version, box, sidePx));

function enlarge(photo, index) {
  if (photo.running) return;
  const { levels, from, version, box } = photo.removal;
  const result = pictureOf(photo, version, box, ENLARGED_PX);
  const finished = { caption: "Full size", load: () => result };
  const pages = levels.map((level) => ({
    title: `${level.name} px, ${level.job}`,
    note: JOBS[level.job],
    pair: [
      { caption: `${level.name} px`, load: async () => level.picture, isBlocky: level.name <= 256 },
      finished,
    ],
  }));
  const before = { caption: "Before", load: () => pictureOf(photo, from, box, ENLARGED_PX) };
  openViewer([...pages, { title: "Full size, detail", note: JOBS.detail, pair: [before, finished] }], index);
}

/** The middle square of a picture, with coarse pixels left coarse. */
export function thumbnail(image, canvas = make("canvas")) {
  const context = Object.assign(canvas, { width: THUMBNAIL_PX, height: THUMBNAIL_PX }).getContext("2d", {
    colorSpace,
  });
  const side = Math.min(image.width, image.height);
  context.imageSmoothingEnabled = 2 * side > THUMBNAIL_PX;
  context.drawImage(
    image,
    (image.width - side) / 2,
    (image.height - side) / 2,
    side,
    side,
    0,
    0,
    THUMBNAIL_PX,
    THUMBNAIL_PX,
  );
  return canvas;
}

function finalThumbnail(photo, { version, box }) {
  const canvas = make("canvas");
  fetchPicture(photo, version, box, 2 * THUMBNAIL_PX)
    .then(async (file) => thumbnail(await createImageBitmap(file), canvas))
    .catch(() => {}); // the stage fails with it, and says why
  return canvas;
}

function addTile(photo, size, job, picture) {
  const index = list.children.length;
  const label = make("span", {}, make("b", {}, size), " ", job);
  const onclick = () => enlarge(photo, index);
  list.append(make("li", {}, make("button", { type: "button", title: JOBS[job], onclick }, picture, label)));
}

onChange((photo) => {
  const owner = photo.running ?? photo.removal;
  if (owner !== shown) list.replaceChildren();
  shown = owner;
  setShown("strip-empty", !owner);
  byId("strip").classList.toggle("empty", !owner);
  if (!owner) return;
  for (const level of owner.levels.slice(list.children.length)) {
    addTile(photo, `${level.name} px`, level.job, level.thumbnail);
  }
  if (!photo.running && list.children.length === owner.levels.length) {
    owner.thumbnail ??= finalThumbnail(photo, owner);
    addTile(photo, "Full size", "detail", owner.thumbnail);
  }
});
