// Keeps one picture up to date, with one request at a time.

import { Superseded, fetchFrame, tab } from "./api.js";
import { sleep } from "./dom.js";

/** @import { Frame, Parameters } from "./api.js" */

/** A change waits this long for the first pass of the last one, so that a drag shows pictures on its way. */
const PATIENCE_MS = 300;
/** A finer pass waits this long, since a gesture's next move would cancel it. */
const SETTLE_MS = 50;

/**
 * @typedef {object} Client
 * @property {() => Iterable<Parameters>} passes The requests for the picture as it should be now, coarsest first.
 * @property {(frame: Frame) => void} show
 * @property {(ms: number, frame?: Frame) => void} [firstPassTook] There is no frame if it was given up.
 * @property {(error?: unknown) => void} [finish] Hears that the picture is up to date, or cannot be.
 */

export class Lane {
  #lane;
  #client;
  #run = 0;
  #isStale = false;
  /** When the first pass that is on its way was asked for.
   * @type {number | undefined} */
  #askedAt;
  #timer = 0;

  /** @param {string} name @param {Client} client */
  constructor(name, client) {
    this.#lane = `${tab}-${name}`;
    this.#client = client;
  }

  update() {
    this.#isStale = true;
    clearTimeout(this.#timer);
    const waited = performance.now() - (this.#askedAt ?? -Infinity);
    if (waited < PATIENCE_MS) {
      this.#timer = window.setTimeout(() => this.update(), PATIENCE_MS - waited + 1);
      return;
    }
    if (this.#askedAt !== undefined) this.#client.firstPassTook?.(waited);
    this.#fetch();
  }

  /** Ignores whatever is on its way. */
  stop() {
    clearTimeout(this.#timer);
    this.#run++;
    this.#askedAt = undefined;
  }

  async #fetch() {
    this.stop();
    const run = this.#run;
    this.#isStale = false;
    this.#askedAt = performance.now();
    try {
      for (const pass of this.#client.passes()) {
        if (this.#askedAt === undefined) await sleep(SETTLE_MS);
        if (run !== this.#run) return;
        const frame = await fetchFrame({ ...pass, lane: this.#lane });
        if (run !== this.#run) return;
        if (this.#askedAt !== undefined) this.#client.firstPassTook?.(performance.now() - this.#askedAt, frame);
        this.#askedAt = undefined;
        this.#client.show(frame);
        if (this.#isStale) return void this.#fetch();
      }
      this.#client.finish?.();
    } catch (error) {
      if (run !== this.#run) return;
      this.#askedAt = undefined;
      // Two requests on two connections may arrive in the wrong order, and then the older one wins.
      if (this.#isStale || error instanceof Superseded) this.#fetch();
      else this.#client.finish?.(error);
    }
  }
}
