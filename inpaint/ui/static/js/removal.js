// Remove and Try again. A finished removal is { from, marks, seed, version, levels, box }.

import { byId, make } from "./dom.js";
import { forServer, paint, removesAnything } from "./marks.js";
import { clearNotice, notify, withProgress } from "./news.js";
import { colorSpace, decodePiece, patchUp } from "./pictures.js";
import { study } from "./selecting.js";
import { settings } from "./settings.js";
import { changed, editor } from "./state.js";
import { thumbnail } from "./strip.js";
import { view, visibleBox } from "./view.js";

const SHARE_DONE = { 64: 0.2, 128: 0.3, 256: 0.4, 512: 0.55, 1024: 0.75 };
const OVERLAP_PX = 3; // of the level, so that enlarging it leaves no rim of what is being removed

/** The level's picture inside its hole, to lay over the photo. */
function cutOutFill(level, picture) {
  const image = make("canvas", { width: picture.width, height: picture.height });
  const context = image.getContext("2d", { colorSpace });
  paint(context, level, OVERLAP_PX);
  context.globalCompositeOperation = "source-in";
  context.drawImage(picture, 0, 0);
  return { box: level.box, image };
}

async function showLevel(running, level, activity) {
  const { image } = await decodePiece(level);
  running.fills = Object.assign([...running.fills], { [level.region]: cutOutFill(level, image) });
  if (level.region === 0) {
    running.levels.push({ ...level, thumbnail: thumbnail(image) });
    activity.say("Sharpening the fill…", SHARE_DONE[level.name]);
  }
  changed();
}

async function fill(photo, { from, marks, seed, insteadOf }, activity) {
  const { running } = photo;
  const order = {
    version: from,
    marks: forServer(marks),
    settings: settings(),
    seed,
    instead_of: insteadOf,
    view: { box: visibleBox(), scale: view.scale * devicePixelRatio },
  };
  const onNews = (news) => (news.level ? showLevel(running, news.level, activity) : activity.onNews(news));
  photo.history.dropRedo(); // as the server will
  running.marks = marks;
  const done = await photo.visit.job("remove", order, { signal: activity.signal, onNews });
  const { version } = done;
  await patchUp(photo, version, done.patch);
  const box = running.levels[0]?.box ?? done.changed;
  const removal = { from, marks, seed, version, box, levels: running.levels };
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
