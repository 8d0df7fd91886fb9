// Opening and closing the editor's photo, and finding it again after a reload.

import { loadImage, setShown, showScreen } from "./dom.js";
import { cancelActivities, clearNotice, notify, report, withProgress } from "./news.js";
import { loadWhole, piecesOf } from "./pictures.js";
import { study } from "./selecting.js";
import { checkUploadSize } from "./server.js";
import { changed, editor, OpenPhoto, ORIGINAL } from "./state.js";
import { fit } from "./view.js";

const STORAGE_KEY = "eraser-photo-1";
const SLOW_UPLOAD_MS = 400;
const LOCAL_PREVIEW = { types: ["image/jpeg", "image/png"], mostBytes: 25e6 };

let latestUpload;

function present(photo) {
  const previous = editor.photo;
  if (previous !== photo) {
    showScreen("editor");
    changed({ photo, draft: null, split: null, refining: null });
  }
  fit();
  return previous;
}

/** Lets the visitor start marking while a slow upload goes on. */
async function previewLocally(photo) {
  const { file } = photo;
  if (!LOCAL_PREVIEW.types.includes(file.type) || file.size > LOCAL_PREVIEW.mostBytes) return false;
  const src = URL.createObjectURL(file);
  const image = await loadImage(src).catch(() => null); // the server will say what is wrong with it
  URL.revokeObjectURL(src);
  if (!image || photo.facts) return false;
  photo.facts = { name: file.name, width: image.width, height: image.height };
  piecesOf(photo, ORIGINAL).whole = { box: [0, 0, image.width, image.height], image };
  return true;
}

function hold(photo, token) {
  photo.visit.hold(token, report);
  photo.visit.remedy = photo.file
    ? { label: "Send it again", run: () => sendAgain(photo) }
    : { label: "Start again", run: closePhoto };
}

async function sendAgain(photo) {
  const { spentMarks } = photo.history.now;
  photo.savedVersion = photo.version; // there is nothing to go back to
  await openPhoto(photo.file, [...spentMarks, ...photo.marks]);
  if (spentMarks.length) notify("What you had removed is marked again. Press Remove.");
}

function letGo(photo) {
  photo.study?.controller.abort();
  if (photo.version === photo.savedVersion) return photo.visit.delete().catch(() => photo.visit.leave());
  photo.visit.leave();
  const remedy = { label: "Go back to it", run: () => returnTo(photo) };
  notify(`Your edits to ${photo.facts.name} were not downloaded.`, { remedy });
}

async function returnTo(photo) {
  await photo.visit.stay();
  cancelActivities();
  hold(photo, photo.visit.token);
  photo.study = null;
  const other = present(photo);
  if (other) letGo(other);
}

/** A file that cannot be opened leaves the editor as it was. */
export async function openPhoto(file, marks = []) {
  checkUploadSize(file);
  cancelActivities();
  clearNotice();
  await latestUpload;
  const previous = editor.photo;
  const photo = Object.assign(new OpenPhoto(marks), { file });
  let isOver = false;
  const slowTimer = setTimeout(
    async () => (await previewLocally(photo)) && !isOver && present(photo),
    SLOW_UPLOAD_MS,
  );
  photo.uploaded = withProgress("Opening the photo…", async ({ signal, say }) => {
    const onShare = (share) => (share < 1 ? say("Sending the photo…", share) : say("Opening the photo…"));
    const { token, ...facts } = await photo.visit.upload("open", file, { signal, onShare });
    photo.facts = facts;
    hold(photo, token);
  });
  latestUpload = photo.uploaded.catch(
    () => editor.photo === photo && (previous ? present(previous) : forget()),
  );
  try {
    await photo.uploaded;
  } finally {
    isOver = true;
    clearTimeout(slowTimer);
  }
  present(photo);
  if (previous) letGo(previous);
  await loadWhole(photo, ORIGINAL);
  if (editor.photo === photo && !photo.running) study(photo);
}

function forget() {
  editor.photo = null;
  for (const canvas of document.querySelectorAll("#stage canvas")) canvas.width = 0;
  setShown("chequers", false);
  showScreen(editor.hasBatch ? "batch" : "start");
}

export async function closePhoto() {
  const { photo } = editor;
  cancelActivities();
  photo.study?.controller.abort();
  await photo.visit.delete();
  if (editor.photo === photo) forget();
}

/** Phones reload a page that has been in the background. Storage may be full or forbidden. */
function remember() {
  const { photo } = editor;
  try {
    sessionStorage.removeItem(STORAGE_KEY);
    if (!photo?.visit.token) return;
    const { facts, marks, version } = photo;
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ token: photo.visit.token, facts, marks, version }));
  } catch {}
}

export async function resume() {
  try {
    const { token, facts, marks, version } = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
    const photo = Object.assign(new OpenPhoto(marks, version), { facts });
    photo.visit.token = token;
    await returnTo(photo);
  } catch (error) {
    if (error.isGone) notify(error.message);
  }
}

document.addEventListener("visibilitychange", () => {
  if (document.hidden) remember();
  else if (editor.photo?.visit.token)
    editor.photo.visit.stay().catch((error) => error.isGone && report(error));
});
addEventListener("pagehide", () => {
  remember();
  editor.photo?.visit.leave();
});
addEventListener(
  "pageshow",
  ({ persisted }) => persisted && editor.photo && hold(editor.photo, editor.photo.visit.token),
);
