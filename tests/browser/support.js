// A server and a browser of the tests' own, and what a user does with the page.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Page, Route } from "playwright-core" */

const { WARPLAB = "", CHROMIUM, PAGE_FROM_DISK } = process.env;
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
/** Playwright adds a fresh profile, and runs without a window. */
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** `state` is the folder in which it keeps its token.
 * @param {string} device @param {string} state */
async function serve(device, state, port = "0") {
  const server = spawn(WARPLAB, ["view", "--port", port, "--device", device], {
    stdio: ["ignore", "pipe", "ignore"],
    env: { ...process.env, XDG_STATE_HOME: state },
  });
  process.on("exit", () => server.kill());
  const ended = once(server, "exit").then(() => [""]);
  const url = String((await Promise.race([once(server.stdout, "data"), ended]))[0]).trim();
  assert.ok(url, `warplab view --device ${device} did not start`);
  return { url: new URL(url), stop: () => server.kill() && ended };
}

/** @param {string} device */
export async function start(device) {
  const state = mkdtempSync(join(tmpdir(), "warplab-"));
  let server = await serve(device, state);
  const { url } = server;
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: QUIET });
  return {
    origin: url.origin,
    async restart() {
      await server.stop();
      server = await serve(device, state, url.port);
    },
    /** Opens a tab, and waits for its picture. With reduced motion, heat does not play on its own.
     * @param {string} hash @param {BrowserContextOptions} options */
    async open(hash, options = {}) {
      const page = await browser.newPage({
        viewport: { width: 900, height: 560 },
        reducedMotion: "reduce",
        ...options,
      });
      page.setDefaultTimeout(90_000);
      if (PAGE_FROM_DISK) {
        const path = (/** @type {Route} */ route) => `host/app${new URL(route.request().url()).pathname}`;
        await page.route(/\.(js|css)$/, (route) => route.fulfill({ path: path(route) }));
      }
      const tab = new Tab(page);
      await page.goto(url.href + hash);
      await tab.settle();
      return tab;
    },
    async stop() {
      await browser.close();
      await server.stop();
      rmSync(state, { recursive: true });
    },
  };
}

/** A site on the CPU for the tests of one file, each of which gets a tab. */
export async function suite() {
  const site = await start("cpu");
  after(site.stop);
  /** @param {string} name @param {string} hash @param {(tab: Tab) => Promise<void>} body @param {BrowserContextOptions} [options] */
  const testOn = (name, hash, body, options) =>
    test(name, { timeout: 240_000 }, async (context) => {
      const tab = await site.open(hash, options);
      context.after(() => tab.page.close());
      await body(tab);
      assert.deepEqual(tab.problems, []);
    });
  return { site, testOn };
}

export class Tab {
  /** Uncaught errors, and breaches of the content security policy.
   * @type {string[]} */
  problems = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    page.on("pageerror", (error) => this.problems.push(error.message));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && this.problems.push(line.text()));
  }

  /** Waits until the picture is finished, and the URL is that of its state. */
  async settle() {
    const isSettled = () =>
      document.querySelector("#sheet")?.ariaBusy === "false" &&
      document.querySelector("#download:enabled, #message:not(:empty)") &&
      document
        .querySelector("nav [aria-current]")
        ?.getAttribute("href")
        ?.endsWith(location.hash || "?");
    while (!(await this.page.evaluate(isSettled))) await this.page.waitForTimeout(25);
    assert.deepEqual(this.problems, []);
  }

  /** A hash of the pixels on the stage, or of those of a picture file.
   * @param {Buffer} [file] */
  pixels(file, selector = "#picture") {
    return this.page.evaluate(
      async ([base64, selector = ""]) => {
        const source = base64
          ? new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))])
          : /** @type {HTMLCanvasElement} */ (document.querySelector(selector));
        const bitmap = await createImageBitmap(source);
        const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
          new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d")
        );
        context.drawImage(bitmap, 0, 0);
        const digest = await crypto.subtle.digest(
          "SHA-1",
          context.getImageData(0, 0, bitmap.width, bitmap.height).data,
        );
        return `${bitmap.width}×${bitmap.height} ${new Uint32Array(digest)}`;
      },
      [file?.toString("base64"), selector],
    );
  }

  /** Asserts that `action` leads to another picture.
   * @param {() => Promise<unknown>} action */
  async changes(action) {
    const [before, url] = [await this.pixels(), this.page.url()];
    await action();
    await this.page.waitForURL(({ href }) => href !== url);
    await this.settle();
    assert.equal(await this.text("#message"), "");
    assert.notEqual(await this.pixels(), before, `the picture is the same after ${action}`);
  }

  /** Runs the command that is shown in a shell, with the input that is offered, and compares the results. */
  async isReproduced() {
    const folder = mkdtempSync(join(tmpdir(), "warplab-"));
    try {
      if (await this.page.isVisible("#input")) await this.save("#input", folder);
      const command = await this.text("#command");
      const env = { PATH: `${dirname(WARPLAB)}:${process.env.PATH}` };
      execFileSync("sh", ["-c", command], { cwd: folder, env, stdio: "pipe" });
      const { name, bytes } = await this.download();
      const made = readFileSync(join(folder, name));
      // A picture's PNG is compressed less than the command's. An upload's result is the command's very file.
      if (/-(diffuse|cat-map)\./.test(name)) return assert.ok(bytes.equals(made), command);
      const shown = await this.pixels();
      assert.deepEqual([await this.pixels(made), await this.pixels(bytes)], [shown, shown], command);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  /** Asserts that the URL alone brings the picture back. */
  async isRestored() {
    const before = [await this.pixels(), await this.text("#command")];
    await this.page.reload();
    await this.settle();
    assert.deepEqual([await this.pixels(), await this.text("#command")], before);
  }

  /** @param {string} button @param {string} folder */
  async save(button, folder) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.page.click(button)]);
    const path = join(folder, download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }

  async download() {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.page.click("#download")]);
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  /** @param {string} name */
  press(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /** @param {string} name */
  visit(name) {
    return this.page.getByRole("link", { name }).click();
  }

  /** Enters text in the field for a part of the state.
   * @param {string} key @param {string} text */
  async type(key, text) {
    await this.page.fill(`[name=${key}]`, text);
    await this.page.press(`[name=${key}]`, "Enter");
  }

  /** Keeps the next such request from the server, until the test lets it go on.
   * @param {string} url @returns {Promise<Route>} */
  hold(url) {
    return new Promise((resolve) => this.page.route(url, resolve, { times: 1 }));
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.page.textContent(selector)) ?? "";
  }

  /** A part of the state, from the URL.
   * @param {string} key */
  state(key) {
    return new URLSearchParams(this.page.url().split("?")[1]).get(key);
  }

  /** The place on the screen that lies these shares across and down the picture.
   * @param {number} across @param {number} down @returns {Promise<[number, number]>} */
  async place(across, down) {
    const box = await this.page.locator("#sheet").boundingBox();
    assert.ok(box);
    return [Math.round(box.x + across * box.width), Math.round(box.y + down * box.height)];
  }

  /** @param {[number, number]} from @param {[number, number]} to */
  async drag(from, to) {
    await this.page.mouse.move(...(await this.place(...from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.place(...to)), { steps: 4 });
    await this.page.mouse.up();
  }

  /** Drops a file on the page, and waits for the server to take or refuse it.
   * @param {string} name @param {string | Buffer} content */
  async drop(name, content) {
    const before = await this.text("#message");
    const dataTransfer = await this.page.evaluateHandle(
      ([name, content]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name));
        return transfer;
      },
      [name, Buffer.from(content).toString("base64")],
    );
    const url = this.page.url();
    await this.page.dispatchEvent("#stage", "drop", { dataTransfer });
    while (this.page.url() === url && (await this.text("#message")) === before) await this.page.waitForTimeout(25);
  }
}
