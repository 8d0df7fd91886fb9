// Many photos, one method. The page asks for one photo at a time, so that visitors take turns.

import {
  byId,
  counted,
  dataUrl,
  icon,
  make,
  saveFile,
  setEnabled,
  setShown,
  setText,
  setup,
  showScreen,
} from "./dom.js";
import {
  cancelActivities,
  clearNotice,
  guarded,
  notify,
  onClick,
  onFiles,
  report,
  withProgress,
} from "./news.js";
import { openPhoto } from "./opening.js";
import { maskFile, reusableMarks } from "./saving.js";
import { Refusal, Visit } from "./server.js";
import { settings } from "./settings.js";
import { changed, editor } from "./state.js";
import { openViewer } from "./viewer.js";

const LABELS = { working: "Working…", done: "Done", unchanged: "Nothing to remove" };

// A photo is { file, tile }; once sent, { index, thumbnail }; once treated, { recipe, outcome }.
let batch = null; // { visit, photos, patterns, isBusy }

const method = () => byId("methods").querySelector(":checked").value;

const sentPhotos = () => batch.photos.filter((photo) => photo.index !== undefined);

/** Changes whenever a result would. */
const recipe = () => JSON.stringify([method(), batch.patterns[method()]?.picture, settings()]);

const outcomeOf = (photo) => (photo.recipe === recipe() ? photo.outcome : null);

const finishedPhotos = () =>
  sentPhotos().filter((photo) => ["done", "unchanged"].includes(outcomeOf(photo)?.status));

const photosToDo = () => sentPhotos().filter((photo) => !finishedPhotos().includes(photo));

function showTile(photo) {
  const outcome = photo.refusal ? { status: "failed", notes: [photo.refusal] } : outcomeOf(photo);
  const status = photo.status ?? outcome?.status ?? "";
  const src = outcome?.thumbnail ?? photo.thumbnail;
  if (photo.tile.dataset.status === status && photo.shown === src) return;
  const label = status === "failed" ? outcome.notes.join(" ") : (LABELS[status] ?? "");
  const picture = src ? make("img", { src, alt: "" }) : make("span", { className: "blank" }, icon("photo"));
  const caption = make("span", { className: "status" }, ...(status === "done" ? [icon("check")] : []), label);
  const button = make("button", { type: "button", disabled: !outcome || status === "failed" }, picture);
  button.append(make("b", {}, photo.file.name));
  button.onclick = () => lookThrough(photo);
  photo.shown = src;
  photo.tile.dataset.status = status;
  photo.tile.replaceChildren(button, caption);
}

function hint() {
  const finished = finishedPhotos().length;
  const failed = batch.photos.filter(
    (photo) => photo.refusal || outcomeOf(photo)?.status === "failed",
  ).length;
  const failures = failed ? ` ${counted(failed, "photo", "photos")} could not be done.` : "";
  if (!batch.photos.length) return "Add the photos to clean.";
  if (finished) return `${finished} of ${batch.photos.length} done.${failures} Open one to compare.`;
  if (method() === "mask" && !batch.patterns.mask)
    return "First mark the spot on one photo, or import a mask.";
  if (method() === "watermark" && !batch.patterns.watermark)
    return "You will see the mark before anything changes.";
  return `Try it on one photo first, or do them all.${failures}`;
}

function show() {
  if (!batch) return;
  const pattern = batch.patterns[method()];
  const needsWatermark = method() === "watermark" && !pattern;
  const canRun = !batch.isBusy && photosToDo().length && (method() !== "mask" || pattern);
  setText("batch-title", counted(batch.photos.length, "photo", "photos"));
  setText("batch-hint", hint());
  setShown("pattern", pattern);
  if (pattern) byId("pattern-picture").src = pattern.picture;
  setText("pattern-caption", pattern?.caption ?? "");
  setShown("mask-options", method() === "mask");
  setShown("batch-find", needsWatermark);
  for (const id of ["batch-try", "batch-run"]) setShown(id, !needsWatermark);
  for (const id of ["batch-try", "batch-run", "batch-find"]) setEnabled(id, canRun);
  for (const id of ["methods", "batch-add", "batch-mask"]) setEnabled(id, !batch.isBusy);
  setEnabled("batch-mark", !batch.isBusy && sentPhotos().length);
  setEnabled("batch-download", !batch.isBusy && finishedPhotos().length);
  byId("batch-download").classList.toggle("primary", finishedPhotos().length > 0 && !photosToDo().length);
  byId("batch").setAttribute("aria-busy", batch.isBusy);
  batch.photos.forEach(showTile);
}

async function whileBusy(label, work) {
  const own = batch;
  if (own.isBusy) throw new Refusal("One thing at a time: let this finish, or press Cancel.");
  own.isBusy = true;
  clearNotice();
  show();
  try {
    return await withProgress(label, work);
  } finally {
    own.isBusy = false;
    for (const photo of own.photos) photo.status = null;
    show();
  }
}

function announce(hasBatch) {
  for (const id of ["start-to-batch", "menu-to-batch"]) setShown(id, hasBatch);
  changed({ hasBatch });
}

async function openBatch() {
  if (!batch) {
    const visit = new Visit();
    visit.hold((await visit.json("batch/open")).token, report);
    visit.remedy = { label: "Send them again", run: startOver };
    batch = { visit, photos: [], patterns: {}, isBusy: false };
    announce(true);
  }
  showScreen("batch");
  show();
}

async function startOver() {
  const files = batch.photos.map((photo) => photo.file);
  await discardBatch();
  await addToBatch(files);
}

export async function discardBatch() {
  if (!batch) return;
  cancelActivities();
  await batch.visit.delete();
  batch = null;
  byId("album").replaceChildren();
  announce(false);
  showScreen(editor.photo ? "editor" : "start");
}

async function send(own, photo, signal) {
  try {
    Object.assign(photo, await own.visit.upload("batch/add", photo.file, { signal }));
  } catch (error) {
    if (!(error instanceof Refusal) || error.isGone) throw error;
    photo.refusal = error.message;
  }
}

export async function addToBatch(allFiles, chosenMethod) {
  const files = allFiles.filter((file) => !/^(\.|thumbs\.db$|desktop\.ini$)/i.test(file.name));
  if (files.length + (batch?.photos.length ?? 0) > setup.limits.batchPhotos) {
    throw new Refusal(`One batch takes up to ${setup.limits.batchPhotos} photos. Please choose fewer.`);
  }
  if (chosenMethod) byId("methods").querySelector(`[value=${chosenMethod}]`).checked = true;
  await openBatch();
  const own = batch;
  await whileBusy("Sending the photos…", async ({ signal, say }) => {
    for (const [count, file] of files.entries()) {
      const photo = { file, tile: make("li") };
      say(`Sending photo ${count + 1} of ${files.length}…`, count / files.length);
      await send(own, photo, signal);
      own.photos.push(photo);
      byId("album").append(photo.tile);
      show();
    }
  });
}

async function useMask(file) {
  await openBatch();
  byId("methods").querySelector("[value=mask]").checked = true;
  await whileBusy("Reading the mask…", async (activity) => {
    const { picture } = await batch.visit.upload("batch/mask", file, activity);
    batch.patterns.mask = { picture, caption: "The white part goes from every photo." };
  });
}

export function findWatermark() {
  return whileBusy("Comparing the photos…", async (activity) => {
    const onNews = (news) =>
      news.share ? activity.say("Comparing the photos…", news.share) : activity.onNews(news);
    batch.patterns.watermark = await batch.visit.job(
      "batch/watermark",
      {},
      { signal: activity.signal, onNews },
    );
    show();
    byId("pattern").scrollIntoView({ block: "nearest" });
  });
}

function treat(photos) {
  const { visit } = batch;
  const order = { method: method(), settings: settings() };
  const used = recipe();
  return whileBusy("Removing…", async (activity) => {
    for (const [count, photo] of photos.entries()) {
      activity.say(
        `Photo ${count + 1} of ${photos.length}…`,
        photos.length > 1 ? count / photos.length : undefined,
      );
      Object.assign(photo, { status: "working", recipe: null });
      show();
      const outcome = await visit.job("batch/run", { ...order, index: photo.index }, activity);
      Object.assign(photo, { status: null, recipe: used, outcome });
    }
  });
}

function lookThrough(first) {
  const photos = finishedPhotos();
  const side = (photo, caption) => ({
    caption,
    load: async () =>
      dataUrl(await batch.visit.file("batch/picture", { index: photo.index, side: caption.toLowerCase() })),
  });
  const pages = photos.map((photo) => ({
    title: photo.file.name,
    note: photo.outcome.notes.join("; ").replace(/^./, (letter) => letter.toUpperCase()),
    pair: [side(photo, "Before"), side(photo, "After")],
  }));
  if (photos.includes(first)) openViewer(pages, photos.indexOf(first));
}

onClick("batch-try", async () => {
  const photo = photosToDo().find((other) => !outcomeOf(other)) ?? photosToDo()[0];
  await treat([photo]);
  lookThrough(photo);
});
onClick("batch-run", () => treat(photosToDo()));
onClick("batch-find", findWatermark);
onClick("batch-download", () => {
  const order = { indices: finishedPhotos().map((photo) => photo.index) };
  return whileBusy("Packing the photos…", async ({ signal }) =>
    saveFile(await batch.visit.file("batch/zip", order, signal)),
  );
});
onClick("batch-add", () => byId("batch-input").click());
onClick("batch-mask", () => byId("batch-mask-input").click());
onClick("batch-mark", () => {
  const files = sentPhotos().map((photo) => photo.file);
  return files.includes(editor.photo?.file) ? showScreen("editor") : openPhoto(files[0]);
});
onClick("batch-back", () => {
  cancelActivities();
  showScreen(editor.photo ? "editor" : "start");
});
for (const id of ["start-to-batch", "menu-to-batch"]) onClick(id, openBatch);
onClick("batch-delete", async () => {
  await discardBatch();
  notify("Your photos and their results were deleted from the server.");
});
for (const id of ["to-batch", "use-on-many"]) onClick(id, async () => useMask(await maskFile()));
onFiles("batch-input", addToBatch);
onFiles("batch-mask-input", ([file]) => useMask(file));
byId("methods").onchange = guarded(async () => {
  show();
  if (method() === "mask" && !batch.patterns.mask && reusableMarks(editor.photo))
    await useMask(await maskFile());
});
addEventListener("pagehide", () => batch?.visit.leave());
addEventListener("pageshow", ({ persisted }) => persisted && batch?.visit.hold(batch.visit.token, report));
