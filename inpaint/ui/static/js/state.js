// What the editor is showing and doing. Whoever changes it calls `changed`.

import { setup } from "./dom.js";
import { History } from "./history.js";
import { Refusal, Visit } from "./server.js";

export const ORIGINAL = 0;

export const editor = {
  photo: null, // an OpenPhoto
  tool: "brush", // or "click", "eraser"
  brushPx: 40, // on the screen
  refining: null, // "points" or "exclude": what the next click adds to the outlined object
  draft: null, // the stroke or box under the pointer
  split: null, // while comparing, the share of the stage that shows the original
  isPeeking: false,
  hasBatch: false,
};

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function changed(change = {}) {
  Object.assign(editor, change);
  if (editor.photo) for (const listener of listeners) listener(editor.photo);
}

export class OpenPhoto {
  visit = new Visit();
  history;
  file = null; // not known after a reload
  facts = null; // { name, width, height, format, has_alpha }, first from the browser and then from the server
  uploaded = Promise.resolve();
  running = null; // the removal under way
  study = null; // the request that makes a version ready for clicks
  marking = new Set(); // requests that will add marks, which Remove waits for
  waitingClicks = [];
  savedVersion = ORIGINAL;

  constructor(marks = [], version = ORIGINAL) {
    this.history = new History({ version, marks, removal: null, spentMarks: [] });
  }

  get version() {
    return this.history.now.version;
  }

  get marks() {
    return this.history.now.marks;
  }

  /** All but those that the running removal has taken. */
  get freeMarks() {
    return this.marks.filter((mark) => !this.running?.marks.includes(mark));
  }

  get removal() {
    return this.history.now.removal;
  }

  setMarks(marks) {
    const points = marks.reduce((sum, mark) => sum + (mark.points?.length ?? 0), 0);
    if (marks.length > setup.limits.marks || points > setup.limits.strokePoints) {
      changed();
      throw new Refusal("That is a lot of marks for one go. Press Remove, then mark the rest.");
    }
    this.history.push({ marks });
    changed();
  }

  replaceMark(mark, ...others) {
    this.setMarks(this.marks.flatMap((other) => (other === mark ? others : other)));
  }

  async whileMarking(promise) {
    this.marking.add(promise);
    changed();
    try {
      return await promise;
    } finally {
      this.marking.delete(promise);
      changed();
    }
  }
}
