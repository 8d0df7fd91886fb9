// Two pictures side by side, with a way to the next pair: a level and the result, or before and after.

import { byId, make, setEnabled, setText } from "./dom.js";
import { Refusal } from "./server.js";

const dialog = byId("viewer");
let pages = [];
let current = 0;

function figure({ caption, load, isBlocky }) {
  const image = make("img", { alt: caption, className: isBlocky ? "blocky" : "" });
  const frame = make("div", {}, make("span", { className: "spinner" }));
  load().then(
    (src) => frame.replaceChildren(Object.assign(image, { src })),
    (error) => frame.replaceChildren(error instanceof Refusal ? error.message : "It could not be loaded."),
  );
  return make("figure", {}, frame, make("figcaption", {}, caption));
}

function turnTo(index) {
  if (!pages[index]) return;
  current = index;
  setText("viewer-title", pages[index].title);
  setText("viewer-note", pages[index].note);
  byId("viewer-pair").replaceChildren(...pages[index].pair.map(figure));
  setEnabled("viewer-back", index > 0);
  setEnabled("viewer-next", index < pages.length - 1);
  if (document.activeElement.disabled) dialog.querySelector("[data-close]").focus();
}

/** Each page is { title, note, pair }, and each of a pair { caption, load, isBlocky }. */
export function openViewer(newPages, index) {
  pages = newPages;
  turnTo(index);
  dialog.showModal();
}

byId("viewer-back").onclick = () => turnTo(current - 1);
byId("viewer-next").onclick = () => turnTo(current + 1);
dialog.onkeydown = ({ key }) => {
  if (key === "ArrowLeft" || key === "ArrowRight") turnTo(current + (key === "ArrowLeft" ? -1 : 1));
};
