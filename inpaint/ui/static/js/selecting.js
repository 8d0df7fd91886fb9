// Marks that the server's models make: clicked objects, people, lettering, tightened strokes.

import { counted, setup } from "./dom.js";
import { cornersOf, forServer, isSwitchable, markAt, withSwitched } from "./marks.js";
import { clearNotice, notify, report, withProgress } from "./news.js";
import { Refusal } from "./server.js";
import { changed, editor } from "./state.js";
import { view } from "./view.js";

const SAME_SPOT_PX = 12;
const finding = new Set();
let lastClick = Promise.resolve();

/** Starts to make the current version ready for clicks, unless that has been done. */
export function study(photo) {
  const { version } = photo;
  if (photo.study?.version !== version) {
    photo.study?.controller.abort();
    const request = { version, controller: new AbortController() };
    const listening = { signal: request.controller.signal, onNews: (news) => request.onNews?.(news) };
    request.done = photo.uploaded.then(() => photo.visit.job("study", { version }, listening));
    // Only a visitor who clicks needs to hear of a failure, and that click tries again.
    request.done.catch(() => {
      if (photo.study === request) photo.study = null;
    });
    photo.study = request;
  }
  return photo.study;
}

/** The object that Smaller, Larger, Add a part and Leave out act on. */
export const outlinedObject = (photo) => photo.freeMarks.findLast((mark) => mark.kind === "object");

function asObject(prompt, { readings, best }) {
  if (!readings[best]?.rings.length)
    throw new Refusal("No object stands out there. Paint over it with the Brush.");
  return { kind: "object", prompt, readings, reading: best, ...readings[best] };
}

export function stepReading(step) {
  const mark = outlinedObject(editor.photo);
  const reading = mark.reading + step;
  editor.photo.replaceMark(mark, { ...mark, reading, ...mark.readings[reading] });
}

async function ask(photo, prompt, activity) {
  while (!photo.study?.isDone || photo.study.version !== photo.version) {
    const request = Object.assign(study(photo), { onNews: activity.onNews });
    activity.say("Studying the photo…");
    // A study of an earlier version is dropped when the photo changes.
    const outcome = request.done.then(
      () => (request.isDone = true),
      (error) => request.controller.signal.aborted || Promise.reject(error),
    );
    await activity.waitFor(outcome);
  }
  activity.say("Outlining…");
  const order = { version: photo.version, ...prompt };
  const found = await photo.visit.job("click", order, activity);
  const isTooSmall = found.is_rough && !found.readings[found.best]?.rings.length;
  return isTooSmall ? photo.visit.job("click", { ...order, look_closer: true }, activity) : found;
}

async function lookCloser(photo, mark) {
  const order = { version: photo.version, ...mark.prompt, look_closer: true };
  const found = await withProgress("Refining the outline…", ({ signal, cancel, onNews }) => {
    const whileWanted = (news) => (photo.marks.includes(mark) ? onNews(news) : cancel());
    return photo.visit.job("click", order, { signal, onNews: whileWanted });
  });
  photo.history.amend(mark, asObject(mark.prompt, found));
}

/** Clicks are answered in order, since each may build on the one before. */
async function outline(photo, spot, plan) {
  const earlier = lastClick;
  photo.waitingClicks = [...photo.waitingClicks, spot];
  clearNotice();
  const answered = withProgress("Outlining…", async (activity) => {
    await activity.waitFor(earlier);
    const { prompt, refines } = plan();
    const found = await ask(photo, prompt, activity);
    const mark = asObject(prompt, found);
    const old = refines && photo.marks.find((other) => other.prompt === refines);
    if (old) photo.replaceMark(old, mark);
    else photo.setMarks([...photo.marks, mark]);
    return found.is_rough && mark;
  }).finally(() => {
    photo.waitingClicks = photo.waitingClicks.filter((other) => other !== spot);
    changed();
  });
  lastClick = Promise.allSettled([earlier, answered]);
  await photo.whileMarking(answered.then((rough) => rough && lookCloser(photo, rough).catch(report)));
}

/** `refining` is "points" to add a part to the outlined object, or "exclude" to leave one out. */
export function clickAt(point, refining) {
  const { photo } = editor;
  const [x, y] = point.map(Math.floor);
  if (x < 0 || y < 0 || x >= photo.facts.width || y >= photo.facts.height) {
    return notify("That was outside the photo. Click on the thing that should go.");
  }
  if (photo.waitingClicks.some(([u, v]) => Math.hypot(u - x, v - y) * view.scale < SAME_SPOT_PX)) return;
  const hit = !refining && markAt(photo.freeMarks, point);
  if (hit) return isSwitchable(hit) ? photo.setMarks(withSwitched(photo.marks, hit)) : photo.replaceMark(hit);
  changed({ refining: null });
  return outline(photo, point, () => {
    const refines = refining && outlinedObject(photo)?.prompt;
    if (!refines && refining === "exclude")
      throw new Refusal("Click an object first, then the part to leave out.");
    if (!refines) return { prompt: { points: [[x, y]], exclude: [] } };
    if (refines[refining].length >= setup.limits.clickPoints) {
      throw new Refusal("That is many clicks for one object. Touch it up with the Brush and the Eraser.");
    }
    return { prompt: { ...refines, [refining]: [...refines[refining], [x, y]] }, refines };
  });
}

export function selectBox(box) {
  if (box[2] - box[0] < 2 || box[3] - box[1] < 2) return;
  const middle = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  return outline(editor.photo, middle, () => ({ prompt: { points: [], exclude: [], box } }));
}

/** Runs a job on the current version and hands its outcome to `use`. A second press is ignored. */
async function runOnce(path, label, order, use) {
  const { photo } = editor;
  if (finding.has(path)) return;
  finding.add(path);
  clearNotice();
  changed({ split: null });
  const work = withProgress(label, async (activity) => {
    await activity.waitFor(Promise.all([photo.uploaded, photo.running?.finished]));
    use(photo, await photo.visit.job(path, { version: photo.version, ...order }, activity));
  });
  await photo.whileMarking(work.finally(() => finding.delete(path)));
}

function propose(photo, kind, found) {
  photo.setMarks([
    ...photo.marks.filter((mark) => mark.kind !== kind),
    ...found.map((item) => ({ kind, ...item })),
  ]);
  changed({ tool: "click", refining: null });
}

export function findPeople() {
  return runOnce("find-people", "Looking for people…", {}, (photo, people) => {
    if (!people.length) return notify("Nobody was found in this photo, so nothing was marked.");
    if (people.some((person) => !person.stays)) return propose(photo, "person", people);
    const subject =
      people.length === 1 ? "subject" : `group of ${counted(people.length, "person", "people")}`;
    const remedy = { label: "Choose myself", run: () => propose(photo, "person", people) };
    notify(`Found only the main ${subject} and no passers-by, so nothing was marked.`, { remedy });
  });
}

export function findText() {
  return runOnce("find-text", "Looking for text…", {}, (photo, found) => {
    if (found.length) propose(photo, "text", found);
    else notify("No text was found. Paint over it with the Brush, then press Fit to letters.");
  });
}

/** Strokes, and boxes that were dragged around something. */
export function roughMarks(photo) {
  const rough = photo.freeMarks.filter((mark) => mark.kind === "brush" || mark.prompt?.box);
  return editor.tool === "click" && !rough.some((mark) => mark.prompt) ? [] : rough;
}

export function tighten() {
  const rough = roughMarks(editor.photo);
  const asDrawn = editor.photo.marks
    .filter((mark) => rough.includes(mark) || mark.kind === "eraser")
    .map((mark) => (mark.prompt ? { kind: "mask", rings: [cornersOf(mark.prompt.box)] } : mark));
  return runOnce("tighten", "Finding the letters…", { marks: forServer(asDrawn) }, (photo, { rings }) => {
    if (!rings.length) return notify("No lettering stands out there, so the marks stay as they are.");
    photo.setMarks([...photo.marks.filter((mark) => !rough.includes(mark)), { kind: "tight", rings }]);
  });
}
