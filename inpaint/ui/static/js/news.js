// What the page tells the visitor: notices, and the progress of slow work with its Cancel button.

import { byId, icon, make } from "./dom.js";
import { Refusal } from "./server.js";

const NOTICE_MS = 7000;
const OFFER_MS = 20_000;

const running = new Set();
let noticeTimer;

export function clearNotice() {
  clearTimeout(noticeTimer);
  byId("notice").replaceChildren();
}

/** A problem stays until it is dismissed; anything else fades. */
export function notify(message, { remedy, isProblem = false } = {}) {
  clearNotice();
  const card = make("div", { className: isProblem ? "card problem" : "card" }, make("p", {}, message));
  if (remedy) {
    const onclick = guarded(() => {
      clearNotice();
      return remedy.run();
    });
    card.append(make("button", { type: "button", className: "button small", onclick }, remedy.label));
  }
  const dismiss = make("button", { type: "button", className: "button quiet small", onclick: clearNotice });
  dismiss.setAttribute("aria-label", "Dismiss");
  dismiss.append(icon("close"));
  card.append(dismiss);
  byId("notice").append(card);
  if (!isProblem) noticeTimer = setTimeout(clearNotice, remedy ? OFFER_MS : NOTICE_MS);
}

export function report(error) {
  if (error.name === "AbortError") return;
  if (!(error instanceof Refusal)) reportError(error);
  const message =
    error instanceof Refusal ? error.message : "Something went wrong in the page. Please try again.";
  notify(message, { remedy: error.remedy, isProblem: true });
}

/** `action` as an event handler whose failure the visitor gets to read. */
export function guarded(action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      report(error);
    }
  };
}

export const onClick = (id, action) =>
  byId(id).addEventListener(
    "click",
    guarded(() => action()),
  );

export function onFiles(id, action) {
  const input = byId(id);
  input.onchange = guarded(() => {
    const files = [...input.files];
    input.value = ""; // or choosing the same file again would go unnoticed
    return files.length && action(files);
  });
}

export function cancelActivities() {
  for (const controller of running) controller.abort();
}

/** Runs `work(activity)` under a progress bar. */
export async function withProgress(label, work) {
  const controller = new AbortController();
  const { signal } = controller;
  const text = make("p", { role: "status" }, label);
  const bar = make("progress", { ariaLabel: label });
  const cancel = make("button", { type: "button", className: "button small" }, "Cancel");
  const card = make("div", { className: "card activity" }, make("div", {}, text, bar), cancel);
  const cancelled = new Promise((resolve) => signal.addEventListener("abort", resolve));
  let current = [label];

  function show(words, share) {
    if (text.textContent !== words) text.textContent = words;
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }

  const activity = {
    signal,
    cancel: () => controller.abort(),
    say(...progress) {
      current = progress;
      show(...current);
    },
    onNews({ hold_up: holdUp }) {
      if (holdUp?.ahead) show(`Waiting for your turn: ${holdUp.ahead} before you`);
      else if (holdUp?.download) show("Downloading a model, this once…", holdUp.download);
      else show(...current);
    },
    /** Waits for work that Cancel does not stop. */
    async waitFor(promise) {
      await Promise.race([promise, cancelled]);
      signal.throwIfAborted();
    },
  };
  cancel.onclick = activity.cancel;
  running.add(controller);
  byId("activities").append(card);
  try {
    return await work(activity);
  } finally {
    running.delete(controller);
    card.remove();
  }
}
