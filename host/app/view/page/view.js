// A panel that is open: its state, and the pictures that follow it.

import { clamp, find, sleep, write } from "./dom.js";
import { Lane } from "./frames.js";
import { draw, sheet, stage } from "./stage.js";

/** @import { About, Frame, Parameters } from "./api.js" */
/** @import { Gestures } from "./gestures.js" */

/**
 * @typedef {object} Panel
 * @property {string} name In the URL, and to the server.
 * @property {string} title
 * @property {string} hint What the pointer does.
 * @property {string} keys What the keys do.
 * @property {Parameters} defaults With those that the server gives, the whole state, which the URL holds.
 * @property {Parameters} [onSimulator] The largest values that the simulator starts with.
 * @property {Parameters} [names] What the user calls a part of the state.
 * @property {number} [tickMs] The shortest time for a frame that is played.
 * @property {(view: View) => Parts} mount
 */

/**
 * @typedef {object} Parts
 * @property {Node[]} controls
 * @property {Node[]} [overlay]
 * @property {Gestures} gestures
 * @property {string} cursor
 * @property {() => Iterable<Parameters>} passes Each request's changes to the state, coarsest first.
 * @property {(frame: Frame) => void} [show]
 * @property {() => Parameters | undefined} [tick] The next change while it plays, unless that is over.
 * @property {(file: File) => void} [open]
 */

const TICK_MS = 33;
/** What a first pass may cost the server, and the network. One of fewer bytes would come no sooner. */
const [SERVER_MS, NETWORK_MS, FEW_BYTES] = [30, 50, 32_000];
const COARSEST = 32;
/** After a pass that takes longer, the next has 4 times the pixels, not 16. */
const SLOW_MS = 25;
/** A picture with fewer pixels needs no draft. */
const SMALL = 200_000;

const message = find("message", HTMLElement);

let complainedAt = 0;

/** Shows an error, or with none clears the last.
 * @param {unknown} [error] */
export function complain(error) {
  complainedAt = performance.now();
  write(message, error instanceof Error ? error.message : "");
}

export class View {
  /** The frame on the stage. @type {Frame | undefined} */
  frame;
  /** Whether that frame is the finished picture of the state. */
  isCurrent = false;
  isPlaying = false;
  /** @type {(() => void)[]} */
  #watchers = [];
  /** @type {(() => void)[]} */
  #closers = [];
  #remember;
  #shrink = 4;
  #changedAt = 0;
  /** When the user, and not the player, last changed it. */
  #touchedAt = 0;
  #lane = new Lane("main", {
    passes: () => this.#passes(),
    show: (frame) => this.#show(frame),
    finish: (error) => this.#finish(error),
    firstPassTook: (ms, frame) => {
      const { serverMs = Infinity, file = new Blob() } = frame ?? {};
      const load = Math.max(serverMs / SERVER_MS, Math.min((ms - serverMs) / NETWORK_MS, file.size / FEW_BYTES));
      // Halving each side leaves a quarter of the work.
      this.#shrink = clamp(this.#shrink * (load > 1 ? 2 : load < 1 / 4 ? 0.5 : 1), 1, COARSEST);
    },
  });

  /**
   * @param {Panel} panel @param {Parameters} defaults @param {Parameters} state @param {About} about
   * @param {() => void} remember Leaves the present state in the browser's history.
   */
  constructor(panel, defaults, state, about, remember) {
    this.panel = panel;
    this.defaults = defaults;
    this.about = about;
    this.#remember = remember;
    /** @type {Parameters} */
    this.state = state;
    /** @type {Parts} */
    this.parts = panel.mount(this);
  }

  /** Calls `watcher` whenever the state or the frame changes.
   * @param {() => void} watcher */
  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** @param {() => void} closer */
  onClose(closer) {
    this.#closers.push(closer);
  }

  notify() {
    for (const watcher of this.#watchers) watcher();
  }

  /** Changes the state, and asks for its picture.
   * @param {Parameters} [changes] */
  set(changes) {
    this.#touchedAt = performance.now();
    this.#change(changes);
  }

  /** Makes a change that the browser's Back undoes.
   * @param {Parameters} changes */
  jump(changes) {
    if (Object.entries(changes).some(([key, value]) => this.state[key] !== value)) this.#remember();
    this.set(changes);
  }

  /** @param {Parameters} [changes] */
  #change(changes) {
    this.state = { ...this.state, ...changes };
    this.isCurrent = false;
    this.#changedAt = performance.now();
    sheet.ariaBusy = String(!this.isPlaying);
    this.#lane.update();
    this.notify();
  }

  /** Changes what only the page needs.
   * @param {Parameters} changes */
  adjust(changes) {
    this.state = { ...this.state, ...changes };
    this.notify();
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    this.isPlaying = isPlaying;
    this.set();
  }

  close() {
    this.isPlaying = false;
    this.#watchers = [];
    this.#lane.stop();
    for (const closer of this.#closers) closer();
  }

  /** Whether what is shown belongs to an earlier state, or is only a draft. */
  get isStale() {
    return !this.isCurrent && !this.isPlaying;
  }

  get device() {
    return this.about.kind === "cpu" && this.state.kernel ? "sim" : this.about.kind;
  }

  /** The size that the state names, or else the stage's, within `most` pixels and at least `aspect` wide for its height.
   * @param {number} most */
  size(most, aspect = 0) {
    const named = this.state.size.split("x").map(Number);
    if (named.length === 2 && this.device !== "sim") return named;
    const [width, height] = [stage.clientWidth, Math.min(stage.clientHeight, stage.clientWidth / aspect)];
    const zoom = Math.min(devicePixelRatio, Math.sqrt(Math.min(most, this.about.maxPixels) / (width * height)));
    return [width, height].map((side) => Math.max(1, Math.floor(side * zoom)));
  }

  /** The passes of a picture that can be made at any size. A slow one gets more of them.
   * @param {number[]} size @returns {Generator<Parameters>} */
  *coarseToFine([width, height]) {
    let shrink = this.#shrink;
    do {
      const [across, down] = [width, height].map((side) => String(Math.ceil(side / shrink)));
      yield { width: across, height: down, draft: `${width}x${height}` };
      shrink /= (this.frame?.serverMs ?? 0) > SLOW_MS ? 2 : 4;
    } while (shrink > 1);
    yield { width: String(width), height: String(height) };
  }

  /** The passes of a picture of one size. A large one is slow to send without loss, so a JPEG goes first.
   * @returns {Parameters[]} */
  lossyToExact() {
    const { width = 0, height = 0 } = this.frame?.picture ?? {};
    if (width * height < SMALL) return [{}];
    return this.isPlaying ? [{ draft: "1" }] : [{ draft: "1" }, {}];
  }

  *#passes() {
    const state = { panel: this.panel.name, ...this.state };
    for (const pass of this.parts.passes()) yield { ...state, ...pass };
  }

  /** @param {Frame} frame */
  #show(frame) {
    this.frame?.picture.close();
    this.frame = frame;
    const finished = frame.asked.draft?.split("x").map(Number);
    draw(frame.picture, finished?.length === 2 ? finished : [frame.picture.width, frame.picture.height]);
    this.parts.show?.(frame);
    // An error stays to be read until the user does something else.
    if (this.#touchedAt >= complainedAt) complain();
    this.notify();
    sheet.dispatchEvent(new CustomEvent("frame", { detail: frame }));
  }

  /** @param {unknown} [error] */
  async #finish(error) {
    if (error) complain(error);
    this.isCurrent = !error && !this.frame?.asked.draft;
    this.isPlaying &&= !error;
    sheet.ariaBusy = "false";
    this.notify();
    if (!this.isPlaying) return;
    const changedAt = this.#changedAt;
    await sleep(changedAt + (this.panel.tickMs ?? TICK_MS) - performance.now());
    if (!this.isPlaying || changedAt !== this.#changedAt) return;
    const changes = this.parts.tick?.();
    this.isPlaying = Boolean(changes);
    this.#change(changes);
  }
}
