// The strip of the pyramid's levels, for the largest hole of the latest removal.

import { byId, dataUrl, make, setShown } from "./dom.js";
import { fetchPicture } from "./pictures.js";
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

const blankThumbnail = () => make("canvas", { width: THUMBNAIL_PX, height: THUMBNAIL_PX });

/** The part of a piece that lies in `focus`, with coarse pixels left coarse. */
export function thumbnail({ box, image }, focus, canvas = blankThumbnail()) {
  const context = canvas.getContext("2d", { colorSpace: "display-p3" });
  const scale = THUMBNAIL_PX / Math.min(focus[2] - focus[0], focus[3] - focus[1]);
  const [width, height] = [scale * (box[2] - box[0]), scale * (box[3] - box[1])];
  context.imageSmoothingEnabled = width < 2 * image.width;
  context.drawImage(image, scale * (box[0] - focus[0]), scale * (box[1] - focus[1]), width, height);
  return canvas;
}

function finalThumbnail(photo, { version, focus }) {
  const canvas = blankThumbnail();
  fetchPicture(photo, version, focus, 2 * THUMBNAIL_PX)
    .then(async (file) => thumbnail({ box: focus, image: await createImageBitmap(file) }, focus, canvas))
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
