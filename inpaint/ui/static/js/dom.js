// Small helpers for the page's elements.

export const byId = (id) => document.getElementById(id);

export const root = byId("eraser");

/** The server's limits and default settings. */
export const setup = JSON.parse(root.dataset.setup);

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

export const staticUrl = (path) => new URL(`../${path}`, import.meta.url).href;

/** A new element. Strings among `children` stay text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", staticUrl(`icons.svg#${name}`));
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

/** Leaves equal text alone, which a screen reader would read out again. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export const setShown = (id, shown) => byId(id).toggleAttribute("hidden", !shown);

export const setEnabled = (id, enabled) => byId(id).toggleAttribute("disabled", !enabled);

export const setPressed = (id, pressed) => byId(id).setAttribute("aria-pressed", pressed);

export const isOnScreen = (name) => !byId(name).hidden;

export function showScreen(name) {
  for (const screen of root.querySelectorAll(".screen")) screen.hidden = screen.id !== name;
  byId(name).querySelector("[tabindex]").focus({ preventScroll: true });
}

export function saveFile(file) {
  const link = make("a", { href: URL.createObjectURL(file), download: file.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function dataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });
}

export async function loadImage(src) {
  const image = make("img", { src });
  await image.decode();
  return image;
}
