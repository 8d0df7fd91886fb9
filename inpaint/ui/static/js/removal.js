// Remove and Try again. A finished removal is { from, marks, seed, version, levels, box, focus }.

import { byId, clamp, loadImage, make } from "./dom.js";
import { forServer, paint, removesAnything } from "./marks.js";
import { clearNotice, notify, withProgress } from "./news.js";
import { loadView } from "./pictures.js";
import { study } from "./selecting.js";
import { settings } from "./settings.js";
import { changed, editor } from "./state.js";
import { thumbnail } from "./strip.js";

const SHARE_DONE = { 64: 0.2, 128: 0.3, 256: 0.4, 512: 0.55, 1024: 0.75 };
const OVERLAP_PX = 3; // of the level, so that enlarging it leaves no rim of what is being removed

/** The level's picture inside its hole, to lay over the photo. */
function cutOutFill(level, picture) {
  const image = make("canvas", { width: picture.width, height: picture.height });
  const context = image.getContext("2d", { colorSpace: "display-p3" });
  paint(context, level, OVERLAP_PX);
  context.globalCompositeOperation = "source-in";
  context.drawImage(picture, 0, 0);
  return { box: level.box, image };
}

/** A square about the level's hole, in the photo's pixels. */
function focusOf({ box, hole }, picture) {
  const step = (box[2] - box[0]) / picture.width;
  const side =
    step * Math.min(Math.max(hole[2] - hole[0], hole[3] - hole[1]) + 4, picture.width, picture.height);
  const [left, top] = [0, 1].map((axis) => {
    const middle = box[axis] + (step * (hole[axis] + hole[axis + 2])) / 2;
    return clamp(middle - side / 2, box[axis], box[axis + 2] - side);
  });
  return [left, top, left + side, top + side].map(Math.round);
}

async function showLevel(running, level, activity) {
  const picture = await loadImage(level.picture);
  running.fills = Object.assign([...running.fills], { [level.region]: cutOutFill(level, picture) });
  if (level.region === 0) {
    running.focus ??= focusOf(level, picture);
    running.levels.push({
      ...level,
      thumbnail: thumbnail({ box: level.box, image: picture }, running.focus),
    });
    activity.say("Sharpening the fill…", SHARE_DONE[level.name]);
  }
  changed();
}

async function fill(photo, { from, marks, seed, insteadOf }, activity) {
  const { running } = photo;
  const order = { version: from, marks: forServer(marks), settings: settings(), seed, instead_of: insteadOf };
  const onNews = (news) => (news.level ? showLevel(running, news.level, activity) : activity.onNews(news));
  photo.history.dropRedo(); // as the server will
  running.marks = marks;
  const done = await photo.visit.job("remove", order, { signal: activity.signal, onNews });
  const { version } = done;
  // The removal stands even if its picture does not come: the stage asks again, and says why.
  await loadView(photo, version, activity.signal).catch(() => {});
  const box = running.levels[0]?.box ?? done.changed;
  const removal = { from, marks, seed, version, box, focus: running.focus ?? box, levels: running.levels };
  const spentMarks = [
    ...photo.history.now.spentMarks,
    ...(insteadOf ? [] : marks.filter((mark) => !mark.stays)),
  ];
  photo.history.push({ version, marks: photo.freeMarks, removal, spentMarks });
  photo.history.forgetBefore(done.oldest);
  removal.canRepeat = from >= done.oldest;
}

async function run(photo, plan) {
  const earlierMarking = [...photo.marking];
  const running = { marks: [], levels: [], fills: [] };
  photo.running = running;
  clearNotice();
  changed({ split: null, refining: null });
  const work = withProgress("Removing…", async (activity) => {
    await activity.waitFor(photo.uploaded);
    await activity.waitFor(Promise.all(earlierMarking));
    const job = plan();
    if (removesAnything(job.marks)) await fill(photo, job, activity);
  });
  running.finished = work.catch(() => {});
  try {
    await work;
  } catch (error) {
    if (error.message.includes("--quality fast"))
      error.remedy = { label: "Use Fast", run: () => runFast(photo, plan) };
    throw error;
  } finally {
    photo.running = null;
    changed();
  }
  if (editor.tool === "click" && editor.photo === photo) study(photo);
}

function runFast(photo, plan) {
  byId("quality").value = "fast";
  return editor.photo === photo && !photo.running && run(photo, plan);
}

export function remove() {
  const { photo } = editor;
  if (photo.running) return;
  if (!removesAnything(photo.marks) && !photo.marking.size) {
    return notify("Mark something first: paint over it with the Brush, or use Click.");
  }
  return run(photo, () => ({ from: photo.version, marks: photo.marks, seed: 0 }));
}

export function tryAgain() {
  const { photo } = editor;
  const { removal } = photo;
  if (photo.running || !removal?.canRepeat) return;
  return run(photo, () => ({ ...removal, seed: removal.seed + 1, insteadOf: removal.version }));
}
