// Every request to the server.

import { setup } from "./dom.js";

const STAY_EVERY_MS = 60_000;
const NO_ANSWER =
  "The server does not answer. It may be restarting, or the connection is down. Your marks are safe: try again in a moment.";

/** An error whose message is meant for the visitor. `remedy` is a button to offer: { label, run }. */
export class Refusal extends Error {
  constructor(message, remedy) {
    super(message);
    this.remedy = remedy;
  }
}

let lastTouch = Date.now();
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => (lastTouch = Date.now()), { capture: true });
}

const address = (path) => new URL(`../../${path}`, import.meta.url);

/** On Hugging Face's ZeroGPU, the surrounding page knows whose quota a job uses. */
function quotaHeaders() {
  if (!window.supports_zerogpu_headers) return {};
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = (event) => resolve(event.data);
    parent.postMessage("zerogpu-headers", "https://huggingface.co", [channel.port2]);
  });
}

function lostConnection(error) {
  throw error.name === "AbortError" ? error : new Refusal(NO_ANSWER);
}

export function checkUploadSize(file) {
  if (file.size > setup.limits.uploadBytes) throw tooLarge(file);
}

function tooLarge(file) {
  return new Refusal(
    `${file.name} is over ${setup.limits.uploadBytes / 1e6} MB. Please choose a smaller file.`,
  );
}

/** One photo or batch on the server. Its token is the only key to it. */
export class Visit {
  token = "";
  /** What to offer once the server no longer has it. */
  remedy = null;
  #timer;
  #isDeleted = false;

  /** Keeps the visit on the server for as long as the page is open. */
  hold(token, onTrouble) {
    this.token = token;
    clearInterval(this.#timer);
    this.#timer = setInterval(
      () => this.stay().catch((error) => error.remedy && onTrouble(error)),
      STAY_EVERY_MS,
    );
  }

  stay() {
    return this.#post(`stay?idle_s=${Math.max(0, Date.now() - lastTouch) / 1000}`);
  }

  /** The server frees it after a short grace period. */
  leave() {
    clearInterval(this.#timer);
    if (this.token) this.#post("leave", {}, { keepalive: true }).catch(() => {}); // it expires by itself too
  }

  async delete() {
    this.#isDeleted = true;
    try {
      if (this.token) await this.#post("delete");
    } catch (error) {
      this.#isDeleted = error.name === "AbortError";
      if (!this.#isDeleted) throw error;
    }
    clearInterval(this.#timer);
  }

  async json(path, order, signal) {
    return (await this.#post(path, order, { signal })).json().catch(lostConnection);
  }

  async file(path, order, signal) {
    const response = await this.#post(path, order, { signal });
    const name = response.headers.get("Content-Disposition")?.split("utf-8''")[1] ?? "";
    const blob = await response.blob().catch(lostConnection);
    return new File([blob], decodeURIComponent(name), { type: blob.type });
  }

  /** A slow job: passes its news to `onNews` and returns its outcome. Aborting `signal` cancels it. */
  async job(path, order, { signal, onNews }) {
    const response = await this.#post(path, order, { signal, headers: await quotaHeaders() });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (;;) {
      const { value, done } = await reader.read().catch(lostConnection);
      if (done) throw new Refusal(NO_ANSWER);
      const events = (unfinished + value).split("\n\n");
      unfinished = events.pop();
      for (const event of events) {
        const news = JSON.parse(event.slice("data: ".length));
        if (news.error) throw this.#refusal(news.error, news.gone);
        if (news.done) return news.done;
        await onNews(news);
      }
    }
  }

  /** By XMLHttpRequest, because fetch tells no progress. */
  upload(path, file, { signal, onShare }) {
    return new Promise((resolve, reject) => {
      checkUploadSize(file);
      signal.throwIfAborted();
      const request = new XMLHttpRequest();
      const form = new FormData();
      form.append("file", file);
      request.open("POST", address(path));
      request.responseType = "json";
      request.setRequestHeader("X-Visit", this.token);
      request.upload.onprogress = (event) => onShare?.(event.loaded / event.total);
      request.onerror = () => reject(new Refusal(`${file.name} could not be sent. ${NO_ANSWER}`));
      request.onabort = () => reject(signal.reason);
      request.onload = () => {
        if (request.status === 200) resolve(request.response);
        else if (request.response?.error)
          reject(this.#refusal(request.response.error, request.status === 410));
        else reject(request.status === 413 ? tooLarge(file) : new Refusal(NO_ANSWER));
      };
      signal.addEventListener("abort", () => request.abort());
      request.send(form);
    });
  }

  async #post(path, order = {}, { headers, ...options } = {}) {
    const response = await fetch(address(path), {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Visit": this.token, ...headers },
      body: JSON.stringify(order),
      ...options,
    }).catch(lostConnection);
    if (response.ok) return response;
    const answer = await response.json().catch(() => ({}));
    throw this.#refusal(answer.error ?? NO_ANSWER, response.status === 410);
  }

  #refusal(message, isGone) {
    if (isGone && this.#isDeleted) return new DOMException("Deleted on request", "AbortError");
    return Object.assign(new Refusal(message, isGone ? this.remedy : null), { isGone });
  }
}
