import assert from "node:assert/strict";
import { PHONE, suite } from "./support.js";

/** @import { Tab } from "./support.js" */

const { testOn } = await suite();

const GREY = `P2 6 4 255 ${Array.from({ length: 24 }, (_, at) => (at * 47) % 256).join(" ")}`;

/** @type {[string, string, (tab: Tab) => Promise<unknown>][]} */
const GESTURES = [
  ["dragging a fractal", "", (tab) => tab.drag([0.5, 0.5], [0.7, 0.4])],
  ["sliding τ", "#diffuse", (tab) => tab.page.getByRole("slider", { name: "τ" }).click({ position: { x: 30, y: 10 } })],
  ["painting heat", "#heat", (tab) => tab.drag([0.2, 0.2], [0.6, 0.7])],
  ["scrubbing the cat map", "#cat-map", (tab) => tab.drag([0.1, 0.5], [0.5, 0.5])],
  ["orbiting the scene", "#raytrace?size=160x90", (tab) => tab.drag([0.5, 0.5], [0.3, 0.6])],
];
for (const [name, hash, gesture] of GESTURES) {
  testOn(`${name} changes the picture, which the command and the URL both reproduce`, hash, async (tab) => {
    await tab.changes(() => gesture(tab));
    await tab.isReproduced();
    await tab.isRestored();
  });
}

testOn(
  "a deep zoom keeps the point under the pointer, to the last digit",
  "#fractal?re=0&im=1&radius=1e-400&size=96x64",
  async (tab) => {
    await tab.page.mouse.move(...(await tab.place(0.5, 0.25)));
    await tab.changes(() => tab.page.mouse.wheel(0, -240));
    // The pointer is half a radius above the centre, so halving the radius lifts the centre by a quarter of one.
    assert.equal(tab.state("radius"), "5e-401");
    assert.match(tab.state("im") ?? "", /^1\.0{400}2(49|5)/);
    await tab.isReproduced();
  },
);

for (const [radius, from, to] of [
  ["0.01", "f32", "f64"],
  ["2e-11", "f64", "deep"],
]) {
  testOn(`scrolling goes on from ${from} to ${to}`, `#fractal?re=0&im=1&radius=${radius}&size=96x64`, async (tab) => {
    assert.equal(await tab.text("#controls dd"), from);
    await tab.page.mouse.move(...(await tab.place(0.5, 0.5)));
    await tab.changes(() => tab.page.mouse.wheel(0, -480));
    assert.equal(await tab.text("#controls dd"), to);
    await tab.isReproduced();
  });
}

testOn("a dropped location file opens its place", "#fractal?size=96x64", async (tab) => {
  await tab.changes(() => tab.drop("spiral.kfr", "Re: 0\r\nIm: 1\r\nZoom: 1E50\r\nIterations: 900\r\n"));
  assert.match(await tab.text("#command"), /--radius 2e-50 --size 96x64 --iterations 900 /);
  await tab.isReproduced();
  await tab.isRestored();
});

testOn("a turned and stretched location zooms to the point under the pointer", "#fractal?size=96x64", async (tab) => {
  const text = "Re: 0\nIm: 0\nZoom: 2\nRotateAngle: -90\nStretchAngle: -90\nStretchAmount: 1\n";
  await tab.changes(() => tab.drop("turned.kfr", text));
  assert.match(await tab.text("#command"), /--radius 1 --rotate 90.0 --stretch 2.0 /);
  await tab.page.mouse.move(...(await tab.place(0.5, 0.25)));
  await tab.changes(() => tab.page.mouse.wheel(0, -240));
  // The centre goes up by a quarter of a radius. The stretch halves that, and the turn points it to the left.
  assert.ok(Math.hypot(Number(tab.state("re")) + 0.125, Number(tab.state("im"))) < 0.005);
  await tab.isReproduced();
  await tab.isRestored();
});

testOn(
  "while only a draft is there, the command is that of the finished picture",
  "#fractal?size=640x360",
  async (tab) => {
    await tab.page.route("**/frame", (route) => route.request().postData()?.includes("draft=") && route.continue());
    await tab.page.press("#sheet", "+");
    await tab.page.locator("#command", { hasText: "--radius 1 --size 640x360 " }).waitFor();
    assert.ok(await tab.page.isDisabled("#download"));
  },
);

testOn("a refused file's message stays while the picture plays on", "#cat-map?side=101", async (tab) => {
  await tab.page.press("#sheet", " ");
  await tab.page.setInputFiles("[type=file]", {
    name: "notes.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("words"),
  });
  await tab.page.locator("#message", { hasText: "notes.txt" }).waitFor();
  for (let frame = 0; frame < 2; frame++) await tab.page.waitForResponse("**/frame");
  assert.match(await tab.text("#message"), /^notes\.txt: this is not/);
});

testOn("the old picture moves at once, before the server answers", "", async (tab) => {
  await tab.page.route("**/frame", () => {});
  await tab.page.press("#sheet", "+");
  assert.match(await tab.page.$eval("#picture", (canvas) => canvas.style.transform), /scale\(1\.5\d*\)/);
});

testOn("a Julia set follows the pointer, stays when pinned, and can be opened", "", async (tab) => {
  const before = await tab.pixels(undefined, ".inset canvas");
  await tab.page.mouse.click(...(await tab.place(0.58, 0.25)));
  await tab.settle();
  while ((await tab.pixels(undefined, ".inset canvas")) === before) await tab.page.waitForTimeout(25);
  await tab.page.mouse.move(...(await tab.place(0.9, 0.5)));
  await tab.changes(() => tab.page.getByRole("button", { name: "Open Julia set" }).click());
  assert.match(await tab.text("#command"), /^warplab julia --c -0\.\d+,0\.7\d+ /);
  await tab.isReproduced();
});

testOn("a dropped picture's name stays text in the page and one word in the shell", "#diffuse", async (tab) => {
  await tab.changes(() => tab.drop("it's $HOME & `more`; (1).pgm", GREY));
  await tab.isReproduced();
  await tab.isRestored();
  await tab.drop("<b>bold.png", "no picture");
  assert.match(await tab.text("#message"), /^<b>bold\.png: this is not a PNG/);
});

testOn("the split shows the input or the Gaussian, and τ's bound follows ε", "#diffuse?epsilon=0.02", async (tab) => {
  const input = await tab.pixels(undefined, ".other");
  assert.equal(await tab.text(".bound"), "unstable above 0.005");
  await tab.drag([0.5, 0.5], [0.25, 0.5]);
  await tab.page.getByRole("radio", { name: "Gaussian" }).check();
  await tab.settle();
  assert.equal(Math.round(Number(tab.state("split"))), 25);
  assert.equal(await tab.text(".badge.left"), "Gaussian, σ = 6.32");
  assert.notEqual(await tab.pixels(undefined, ".other"), input);
  await tab.isReproduced();
});

testOn("paint shows on an init file of any magnitude", "#heat?steps=0", async (tab) => {
  await tab.changes(() => tab.drop("init.txt", "40 30\n4 3 6e18"));
  await tab.changes(() => tab.drag([0.3, 0.5], [0.5, 0.5]));
  assert.match(tab.state("strokes") ?? "", /^2e18_/);
  await tab.isReproduced();
});

testOn("an init file plays and pauses, with its averages plotted", "#heat?steps=0", async (tab) => {
  await tab.changes(() => tab.drop("init.txt", "9 7\n4 3 630"));
  assert.equal(await tab.text(".averages dd"), "10.000000");
  await tab.changes(async () => {
    await tab.page.getByRole("button", { name: "Play" }).click();
    while (Number(tab.state("steps")) < 10) await tab.page.waitForTimeout(25);
    await tab.page.getByRole("button", { name: "Pause" }).click();
  });
  assert.ok(((await tab.page.getAttribute(".plot .average", "points")) ?? "").split(" ").length >= 10);
  await tab.isReproduced();
});

testOn(
  "the textbook kernel runs on the simulator, with its time, its Rust and its PTX",
  "#cat-map?side=101",
  async (tab) => {
    const before = await tab.pixels();
    await tab.page.getByRole("radio", { name: "Textbook" }).check();
    await tab.page.click("#show-code");
    await tab.settle();
    assert.equal(await tab.pixels(), before);
    assert.match(await tab.text("#engine"), /CPU[\d.]+ ms.*Textbook[\d.]+ m?s.*on the simulator/);
    await tab.page.locator("#rust", { hasText: "pub fn cat_map_textbook" }).waitFor();
    assert.match(await tab.text("#ptx"), /\.entry cat_map_textbook_u8/);
    await tab.isReproduced();
  },
);

testOn(
  "a URL with nonsense in it gets a message, and the page goes on",
  "#fractal?radius=<i>&size=99999x1",
  async (tab) => {
    assert.match(await tab.text("#message"), /`<i>` is not a number/);
    await tab.page.selectOption("[name=size]", "640x360");
    await tab.changes(() => tab.page.selectOption("[name=place]", "The whole set"));
  },
);

/** @type {[string, string[]][]} */
const KEYS = [
  ["#fractal?size=160x90", ["ArrowLeft", "+", "PageDown", "Enter", "Home"]],
  ["#diffuse", []],
  ["#heat", ["Enter", "Shift+ArrowDown", "Backspace"]],
  ["#cat-map?side=101", ["ArrowRight", "End"]],
  ["#raytrace?size=64x36", ["ArrowLeft", "ArrowUp", "-", "Home"]],
];
for (const [hash, keys] of KEYS) {
  testOn(`in ${hash}, Tab reaches every control, each has a name, and keys work`, hash, async (tab) => {
    const { page } = tab;
    const controls = page.locator(
      ":is(a, button, select, input, [tabindex]):not(:disabled, [type=radio]:not(:checked)):visible",
    );
    for (const control of await controls.all()) {
      await page.keyboard.press("Tab");
      assert.ok(await control.evaluate((it) => it === document.activeElement), await control.ariaSnapshot());
    }
    const roles = "application|button|combobox|link|radio|slider|textbox";
    assert.doesNotMatch(await page.locator("body").ariaSnapshot(), new RegExp(`- (${roles})\\b(?! ")`));

    assert.ok(await page.isHidden("#keys"));
    await page.focus("#sheet");
    assert.ok(await page.isVisible("#keys"));
    for (const key of keys) await tab.changes(() => page.press("#sheet", key));
    for (const slider of await page.getByRole("slider").all()) {
      const before = page.url();
      await slider.press((await slider.inputValue()) === "0" ? "ArrowRight" : "ArrowLeft");
      await tab.settle();
      assert.notEqual(page.url(), before);
    }
  });
}

testOn(
  "on a phone, two fingers zoom, and no panel is wider than the screen",
  "",
  async (tab) => {
    const session = await tab.page.context().newCDPSession(tab.page);
    const [x, y] = await tab.place(0.5, 0.4);
    /** @param {"touchStart" | "touchMove"} type @param {number} reach */
    const touch = (type, reach) =>
      session.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: [
          { x: x - reach, y },
          { x: x + reach, y },
        ],
      });
    await tab.changes(async () => {
      await touch("touchStart", 40);
      await touch("touchMove", 80);
      await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    });
    assert.equal(Number(tab.state("radius")).toFixed(2), "0.75");
    for (const link of await tab.page.getByRole("link").all()) {
      await link.tap();
      await link.and(tab.page.locator("[aria-current]")).waitFor();
      assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    }
  },
  PHONE,
);
