// Undo and redo. A state is { version, marks, removal, spentMarks } and never changes; the server keeps the pixels.

const MOST_STATES = 300;

export class History {
  #states;
  #index = 0;

  constructor(first) {
    this.#states = [first];
  }

  get now() {
    return this.#states[this.#index];
  }

  get canUndo() {
    return this.#index > 0;
  }

  get canRedo() {
    return this.#index < this.#states.length - 1;
  }

  undo() {
    if (this.canUndo) this.#index -= 1;
  }

  redo() {
    if (this.canRedo) this.#index += 1;
  }

  push(change) {
    this.dropRedo();
    this.#states = [...this.#states, { ...this.now, ...change }].slice(-MOST_STATES);
    this.#index = this.#states.length - 1;
  }

  dropRedo() {
    this.#states.length = this.#index + 1;
  }

  /** The server has let go of the versions before `oldest`. */
  forgetBefore(oldest) {
    const count = this.#states.findIndex((state) => state.version >= oldest);
    this.#states.splice(0, count);
    this.#index -= count;
  }

  /** Swaps a mark for a better one everywhere, without a step to undo. */
  amend(mark, better) {
    const swap = (other) => (other === mark ? better : other);
    this.#states = this.#states.map((state) => ({ ...state, marks: state.marks.map(swap) }));
  }
}
