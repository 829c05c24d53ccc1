// An image of the user's own.

import assert from "node:assert/strict";
import { suite } from "./support.js";

const { testOn } = await suite();

/** A 16-bit PGM of a dim, noisy edge.
 * @param {number} width @param {number} height */
function dim(width, height, base = 300) {
  const samples = Buffer.alloc(2 * width * height);
  for (let at = 0; at < width * height; at++) {
    samples.writeUInt16BE(base + (at % width < width / 2 ? 0 : 300) + ((at * at * 7919) % 61), 2 * at);
  }
  return Buffer.concat([Buffer.from(`P5 ${width} ${height} 65535 `), samples]);
}

testOn(
  "a dim 16-bit file is shown stretched, at its automatic strength, which ε's slider spans",
  "#diffuse",
  async (tab) => {
    await tab.changes(() => tab.drop("dim.pgm", dim(40, 30)));
    assert.match(await tab.text("#controls"), /stretched, to the samples from 30\d to 6\d\d\..*The noise is/);
    assert.match(await tab.text("#command"), / --epsilon 0\.0000\d+ --steps 1\d dim\.pgm .* -o dim-diffuse\.pgm$/);
    const epsilon = tab.page.getByRole("slider", { name: "ε" });
    const share = Number(await epsilon.inputValue()) / Number(await epsilon.getAttribute("max"));
    assert.ok(share > 0.2 && share < 0.8, String(share));
    await tab.isReproduced();
    await tab.isRestored();
    await tab.changes(() => tab.type("epsilon", "1e-3"));
    await tab.changes(() => tab.press("Strength from the noise"));
    await tab.changes(() => tab.press("Example"));
    assert.ok(tab.page.url().endsWith("#diffuse"));
  },
);

testOn("a stack's page can be chosen, and shows after one step", "#diffuse", async (tab) => {
  await tab.changes(() => tab.drop("stack.pgm", Buffer.concat([dim(20, 10), dim(24, 10, 900)])));
  await tab.changes(() => tab.type("steps", "40"));
  /** @type {(string | null)[]} */
  const steps = [];
  tab.page.on("request", (request) => {
    if (request.url().endsWith("/frame")) steps.push(new URLSearchParams(request.postData() ?? "").get("steps"));
  });
  await tab.changes(() => tab.page.getByRole("slider", { name: "Page" }).press("ArrowRight"));
  assert.deepEqual([steps[0], steps.at(-1)], ["1", "40"]);
  assert.match(await tab.pixels(undefined, ".other"), /^24×10 /);
  assert.match(await tab.text("#command"), / stack\.pgm --page 2 /);
  await tab.isReproduced();
});

testOn("a large image shows a part that can be moved, and the simulator a smaller one", "#diffuse", async (tab) => {
  await tab.changes(() => tab.drop("long.pgm", dim(2100, 4)));
  assert.match(await tab.text("#controls"), /This is 1024 × 4 of 2100 × 4, at full scale/);
  await tab.changes(() => tab.type("left", "0"));
  await tab.isReproduced();
  await tab.changes(() => tab.page.getByRole("radio", { name: "Textbook" }).check());
  assert.deepEqual(
    [await tab.pixels(), await tab.pixels(undefined, ".other")].map((it) => it.split(" ")[0]),
    ["224×4", "224×4"],
  );
  await tab.isReproduced();
});
