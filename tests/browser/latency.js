// The time from a gesture to the first new picture, in a window whose fractal has 1280×720 pixels.

import { start } from "./support.js";

const MOVES = 21;

const site = await start(process.env.WARPLAB_DEVICE ?? "auto");
const tab = await site.open("#fractal?size=1280x720", { viewport: { width: 1600, height: 830 } });

/** @type {Record<string, (move: number) => Promise<void>>} */
const gestures = {
  drag: (move) => tab.page.mouse.move(640 + (move % 2 ? -40 : 40), 400),
  scroll: (move) => tab.page.mouse.wheel(0, move % 2 ? 100 : -100),
};

/** Gives the milliseconds from the next gesture to the screen's refresh after its first frame and after its last. */
function watch() {
  const sheet = /** @type {HTMLElement} */ (document.getElementById("sheet"));
  const listening = new AbortController();
  let start = 0;
  /** @type {number[]} */
  const times = [];
  for (const type of ["pointermove", "wheel"]) {
    sheet.addEventListener(type, (event) => (start ||= event.timeStamp), { signal: listening.signal });
  }
  /** @type {Promise<number[]>} */
  const result = new Promise((resolve) => {
    const hear = (/** @type {Event} */ event) => {
      const { asked, serverMs, picture } = /** @type {CustomEvent} */ (event).detail;
      const width = picture.width;
      requestAnimationFrame(() => {
        if (times.length === 0) times.push(performance.now() - start, serverMs, width);
        if (asked.draft) return;
        listening.abort();
        resolve([...times, performance.now() - start]);
      });
    };
    sheet.addEventListener("frame", hear, { signal: listening.signal });
  });
  return { result };
}

console.log(`${await tab.text("#device")}; medians of ${MOVES} moves.\n`);
console.log("| Gesture | First picture, ms | The server's share, ms | Its width | Finished, ms | Slowest first, ms |");
console.log("|---|---|---|---|---|---|");
await tab.page.mouse.move(640, 400);
for (const [name, gesture] of Object.entries(gestures)) {
  if (name === "drag") await tab.page.mouse.down();
  /** @type {number[][]} */
  const runs = [];
  for (let move = 0; move < MOVES; move++) {
    const watching = await tab.page.evaluateHandle(watch);
    await gesture(move);
    runs.push(await watching.evaluate((it) => it.result));
  }
  if (name === "drag") await tab.page.mouse.up();
  const columns = runs[0].map((_, column) => runs.map((run) => run[column]).sort((a, b) => a - b));
  const figures = [...columns.map((column) => column[MOVES >> 1]), columns[0][MOVES - 1]];
  console.log(`| ${name} | ${figures.map((figure) => figure.toFixed(0)).join(" | ")} |`);
}
await site.stop();
