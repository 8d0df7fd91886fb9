// Files from the editor and into it: the result, and masks.

import { saveFile } from "./dom.js";
import { forServer, removesAnything } from "./marks.js";
import { notify, withProgress } from "./news.js";
import { Refusal } from "./server.js";
import { editor } from "./state.js";

export async function download(kind) {
  const { photo } = editor;
  await withProgress("Preparing the download…", async (activity) => {
    await activity.waitFor(Promise.all([photo.uploaded, photo.running?.finished]));
    const { version } = photo;
    saveFile(await photo.visit.file("download", { version, kind }, activity.signal));
    photo.savedVersion = version;
  });
  if (removesAnything(photo.marks))
    notify("What is still marked is in the download too. Press Remove to take it out.");
}

/** The marks on the stage, or else those of the latest removal. */
export function reusableMarks(photo) {
  return [photo?.marks, photo?.removal?.marks].find((marks) => marks && removesAnything(marks));
}

export function maskFile() {
  const { photo } = editor;
  const marks = reusableMarks(photo);
  if (!marks) throw new Refusal("Nothing is marked yet. Paint over what should go first.");
  return withProgress("Making the mask…", async (activity) => {
    await activity.waitFor(photo.uploaded);
    return photo.visit.file("export-mask", { marks: forServer(marks) }, activity.signal);
  });
}

export function importMask(file) {
  const { photo } = editor;
  const reading = withProgress("Reading the mask…", async (activity) => {
    await activity.waitFor(photo.uploaded);
    const { rings } = await photo.visit.upload("import-mask", file, activity);
    photo.setMarks([...photo.marks, { kind: "mask", rings }]);
  });
  return photo.whileMarking(reading);
}
