// Runs once Gradio has put page.html on the page.

import "./controls.js";
import "./marks-layer.js";
import "./photo-layer.js";
import "./strip.js";
import { icon, root, setup } from "./dom.js";
import { resume } from "./opening.js";
import { Visit } from "./server.js";
import { showExamples } from "./start.js";

for (const element of root.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
for (const dialog of root.querySelectorAll("dialog")) {
  // A click beside the dialog lands on the dialog itself. Closing comes first, so that a button can move the focus.
  const close = (event) => {
    const { left, top, right, bottom } = dialog.getBoundingClientRect();
    const isBeside = event.x < left || event.x > right || event.y < top || event.y > bottom;
    if (event.target === dialog ? isBeside : event.target.closest("[data-close]")) dialog.close();
  };
  dialog.addEventListener("click", close, { capture: true });
}
showExamples(setup);
root.hidden = false;
resume();
new Visit().json("hello").catch(() => {}); // the models may load now
