// Any value can be set, and no work is lost.

import assert from "node:assert/strict";
import { suite } from "./support.js";

const { site, testOn } = await suite();

testOn("without the token the page says where it is, and no view's URL holds it", "#cat-map?side=101", async (tab) => {
  assert.equal(tab.page.url(), `${site.origin}/#cat-map?side=101`);
  assert.equal(await tab.page.evaluate(() => document.cookie), "");
  await tab.page.context().clearCookies();
  await tab.page.reload();
  assert.match(await tab.text("body"), /Open the whole address that `warplab view` printed/);
});

testOn("a slider's value can be typed, also as a fraction, and the steps stop at 50 and 400", "#heat", async (tab) => {
  await tab.changes(() => tab.type("constant", "0.03333"));
  assert.match(await tab.text("#command"), / -d 0\.03333 /);
  await tab.type("constant", "1/30");
  await tab.settle();
  assert.match(await tab.text("#command"), / -d 0\.03333333333333333 /);
  await tab.type("constant", "a lot");
  assert.match(await tab.text("#message"), /"a lot" is no number/);
  assert.equal(await tab.page.inputValue("[name=constant]"), "0.03333333");
  for (const [before, next] of [
    ["49", "50"],
    ["399", "400"],
  ]) {
    await tab.type("steps", before);
    await tab.page.getByRole("slider", { name: "Steps" }).press("ArrowRight");
    assert.equal(await tab.page.inputValue("[name=steps]"), next);
  }
});

testOn("a scatter of 0 can be chosen, and an empty field is each material's", "#raytrace?size=48x27", async (tab) => {
  await tab.changes(() => tab.page.getByRole("slider", { name: "Scatter" }).press("ArrowRight"));
  assert.match(await tab.text("#command"), / --scatter 0 /);
  await tab.changes(() => tab.type("scatter", ""));
  assert.doesNotMatch(await tab.text("#command"), /--scatter/);
});

testOn("Undo brings back what Clear wiped, and the colour bar takes no paint", "#heat?steps=0", async (tab) => {
  await tab.page.mouse.click(...(await tab.place(0.93, 0.5)));
  await tab.changes(() => tab.drag([0.3, 0.3], [0.4, 0.4]));
  assert.doesNotMatch(tab.state("strokes") ?? "*", /\*/);
  const painted = await tab.pixels();
  await tab.changes(() => tab.press("Clear"));
  await tab.isReproduced();
  await tab.changes(() => tab.press("Undo"));
  assert.equal(await tab.pixels(), painted);
});

testOn("after a restart the tab is still let in, and its file keeps its paint", "#heat?steps=0", async (tab) => {
  await tab.changes(() => tab.drop("init.txt", "40 30\n4 3 600"));
  await tab.changes(() => tab.drag([0.3, 0.5], [0.5, 0.5]));
  const painted = await tab.pixels();
  await site.restart();
  await tab.page.reload();
  await tab.page.locator("#message", { hasText: "open it again" }).waitFor();
  await tab.drop("init.txt", "40 30\n4 3 600");
  await tab.settle();
  assert.equal(await tab.pixels(), painted);
});

const VALLEY = "#fractal?re=-0.7453&im=0.1127&radius=0.0065&iterations=300&size=96x64";

testOn("both Backs lead from a Julia set to the zoomed place, also after another panel", VALLEY, async (tab) => {
  await tab.changes(() => tab.press("Open Julia set"));
  await tab.changes(() => tab.page.goBack());
  assert.ok(tab.page.url().endsWith(VALLEY));
  await tab.changes(() => tab.press("Open Julia set"));
  await tab.changes(() => tab.visit("Heat"));
  await tab.changes(() => tab.visit("Fractals"));
  await tab.changes(() => tab.press("Back to Mandelbrot"));
  assert.ok(tab.page.url().endsWith(VALLEY));
});

testOn("a second click pins the new point, and an open set's c can be typed", "#fractal?size=96x64", async (tab) => {
  await tab.page.mouse.click(...(await tab.place(0.3, 0.7)));
  await tab.page.mouse.click(...(await tab.place(0.58, 0.25)));
  await tab.page.mouse.move(...(await tab.place(0.9, 0.5)));
  await tab.press("Open Julia set");
  await tab.settle();
  assert.match(await tab.page.inputValue("[name=cim]"), /^0\.7\d+$/);
  await tab.changes(() => tab.type("cim", "0.25"));
  assert.match(await tab.text("#command"), /^warplab julia --c -0\.\d+,0\.25 /);
});

testOn("an emptied field does not stop panning, and zooming stops at the limit", VALLEY, async (tab) => {
  await tab.type("radius", "");
  assert.equal(await tab.page.inputValue("[name=radius]"), "0.0065");
  await tab.changes(() => tab.page.press("#sheet", "ArrowLeft"));
  await tab.page.route("**/frame", () => {});
  await tab.type("radius", "3e-10000");
  for (const key of ["PageUp", "+"]) {
    await tab.page.press("#sheet", key);
    assert.equal(await tab.page.inputValue("[name=radius]"), "1e-10000");
  }
});

testOn("what a dropped PNG sets can be seen and undone", `${VALLEY}&shift=0.3&relief=0&samples=4`, async (tab) => {
  const { name, bytes } = await tab.download();
  await tab.changes(() => tab.page.goto(`${site.origin}/#fractal?size=96x64`));
  const before = await tab.pixels();
  await tab.changes(() => tab.drop(name, bytes));
  const note = /mandelbrot\.png set: (.*)/.exec(await tab.page.innerText("#controls"))?.[1];
  assert.deepEqual(note?.split(", ").sort(), ["centre", "iterations", "radius", "relief", "samples", "shift"]);
  assert.equal(await tab.page.inputValue("[name=shift]"), "0.3");
  await tab.changes(() => tab.press("Undo opening"));
  assert.equal(await tab.pixels(), before);
});

testOn("a look at the simulator's kernels leaves the settings alone", "#cat-map?side=377", async (tab) => {
  await tab.changes(() => tab.page.getByRole("radio", { name: "Tuned" }).check());
  assert.match(await tab.text("#command"), /--size 250 .*--device sim/);
  await tab.changes(() => tab.page.getByRole("radio", { name: "CPU" }).check());
  assert.ok(tab.page.url().endsWith("#cat-map?side=377"));
});

testOn("an upload shows that it is working, and goes on behind another panel", "#heat?steps=0", async (tab) => {
  const held = tab.hold("**/upload?*");
  await tab.page.setInputFiles("[type=file]", { name: "mine.txt", mimeType: "", buffer: Buffer.from("9 7\n4 3 630") });
  assert.equal(await tab.text("#working"), "Opening mine.txt…");
  await tab.changes(() => tab.visit("Cat map"));
  await Promise.all([tab.page.waitForResponse("**/upload?*"), (await held).continue()]);
  await tab.visit("Heat");
  await tab.page.locator("#command", { hasText: "mine.txt" }).waitFor();
  assert.equal(await tab.text("#working"), "");
});
