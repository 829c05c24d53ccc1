// The page shows what it says it shows.

import assert from "node:assert/strict";
import { PHONE, suite } from "./support.js";

const { testOn } = await suite();

const NESTED = "#raytrace?kernel=textbook&scatter=0";

testOn("a parent kernel is beside its own PTX, and a failed fetch leaves no other's", "#heat", async (tab) => {
  // A few rays launch the same kernels as many.
  await tab.page.route("**/frame", (route) =>
    route.continue({ postData: `${route.request().postData()}&width=4&height=3` }),
  );
  await tab.changes(() => tab.page.goto(tab.page.url().replace("#heat", NESTED)));
  await tab.page.click("#show-code");
  await tab.page.locator("#ptx", { hasText: ".entry" }).waitFor();
  await tab.settle();
  assert.deepEqual((await tab.text("#ptx")).match(/\.entry \w+/g), [".entry raytrace_textbook_parent"]);
  assert.equal(await tab.text("#origin"), "ran for this picture");

  await tab.page.route("**/kernel", (route) => route.abort(), { times: 1 });
  await tab.page.selectOption("#kernels", "raytrace_textbook_child");
  await tab.page.locator("#message", { hasText: "does not answer" }).waitFor();
  assert.deepEqual([await tab.text("#rust"), await tab.text("#ptx")], ["", ""]);
  await tab.page.click("#show-code");
  await tab.page.click("#show-code");
  await tab.page.locator("#ptx", { hasText: ".entry raytrace_textbook_child" }).waitFor();
});

testOn(
  "on a phone the code opens in sight, a line lights its counterpart, and the simulator marks its cost",
  "#cat-map?side=101&kernel=textbook",
  async (tab) => {
    const { page } = tab;
    /** Whether the start of the first match is on the screen, with nothing over it.
     * @param {string} selector */
    const isInSight = (selector) =>
      page.$eval(selector, (it) => {
        const { left, top } = it.getBoundingClientRect();
        return it.contains(document.elementFromPoint(left + 30, top + 5));
      });
    await page.tap("#show-code");
    await page.locator("#rust .cost").first().waitFor();
    assert.deepEqual([await isInSight("#rust"), await isInSight("#ptx")], [true, true]);

    const store = page.locator("#rust > div", { hasText: ".store(" }).filter({ hasText: "global stores of" });
    await store.tap({ position: { x: 9, y: 9 } });
    assert.match((await page.locator("#ptx .is-lit").allTextContents()).join(), /st\.global/);
    assert.ok(await isInSight("#ptx .is-lit"));
    await page.locator("#ptx > div", { hasText: "ld.global" }).first().tap();
    assert.match(await tab.text("#rust .is-lit"), /\.load\(.*global loads of/);
    assert.ok(await isInSight("#rust .is-lit"));
  },
  PHONE,
);

testOn(
  "each pass of a deep zoom is named, and brings pixels",
  "#fractal?re=0&im=1&radius=1e-100&size=96x64",
  async (tab) => {
    const before = await tab.pixels();
    const passes = await tab.page.evaluateHandle(() => {
      /** @type {[string, string][]} */
      const seen = [];
      document.querySelector("#sheet")?.addEventListener("frame", () => {
        seen.push([
          document.querySelector(".badge")?.textContent ?? "",
          document.querySelector("canvas")?.toDataURL() ?? "",
        ]);
      });
      return seen;
    });
    await tab.press("Pass by pass");
    await tab.settle();
    const seen = await passes.jsonValue();
    assert.ok(seen.length > 8);
    assert.equal(new Set(seen.map(([, picture]) => picture)).size, seen.length);
    assert.match(seen[1][0], new RegExp(`^Pass 2 of ${seen.length - 1}: \\d+ iterations$`));
    assert.deepEqual([await tab.pixels(), await tab.text(".badge")], [before, ""]);
  },
);

testOn(
  "while a picture is computed, the last one's time, inset and code are marked",
  "#fractal?size=96x64",
  async (tab) => {
    await tab.page.click("#show-code");
    assert.equal(await tab.text("#origin"), "no kernel ran; to read:");
    await tab.page.locator(".inset canvas:not(.is-stale)").waitFor();
    // Opening the code has changed the stage's size, so the picture may be on its way again.
    await tab.page.locator("#engine small", { hasText: / ms$/ }).first().waitFor();
    await tab.page.route("**/frame", () => {});
    await tab.page.press("#sheet", "ArrowLeft");
    assert.equal(await tab.text("#engine small"), "…");
    for (const selector of [".inset canvas", "#ptx", "#engine dd", "#command"]) {
      const isFaded = () => tab.page.$eval(selector, (it) => Number(getComputedStyle(it).opacity) < 0.5);
      while (!(await isFaded())) await tab.page.waitForTimeout(25);
    }
  },
);

testOn("the page says why Huber stays bounded, and that a picture was cropped", "#diffuse?steps=9", async (tab) => {
  assert.doesNotMatch(await tab.text("#controls"), /chequerboard/);
  await tab.changes(() => tab.type("rate", "0.003"));
  assert.match(await tab.text("#command"), / --tau 0\.003 /);
  assert.match(await tab.text("#controls"), /g falls as its gradient rises/);
  await tab.changes(() => tab.visit("Cat map"));
  await tab.changes(() => tab.drop("wide.pgm", "P2 3 2 255 0 50 100 150 200 250"));
  assert.match(await tab.text("#controls"), /3 × 2 is cropped to its centre 2 × 2/);
});
