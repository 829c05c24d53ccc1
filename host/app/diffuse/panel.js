// Diffusion of a picture, split against the picture itself or its Gaussian blur.

import { button, menu, player, remark, segments } from "../view/page/controls.js";
import { brief, clamp, make, paint, round, write } from "../view/page/dom.js";
import { IMAGE, imageInput } from "../view/page/images.js";
import { counts, evenly, logarithmic, slider } from "../view/page/slider.js";
import { sheet } from "../view/page/stage.js";

/** @import { Parameters } from "../view/page/api.js" */
/** @import { Point } from "../view/page/gestures.js" */
/** @import { Panel, View } from "../view/page/view.js" */

const MOST_STEPS = 10_000;
/** The state's `rate` is τ·g(0), which is stable up to this whatever ε is. */
const STABLE = 0.25;
/** What decides a run on some pixels, but for its length. */
const RUN = ["diffusivity", "epsilon", "rate", "kernel"];
const AUTOMATIC = { epsilon: "auto", steps: "auto" };
const WAYPOINT_MS = 120;
const BOUNDED =
  "The bound is that of flat regions, where g is largest. Past it a chequerboard grows there, but g falls as its " +
  "gradient rises, so it stays small. Only a linear diffusivity blows up.";
const DIFFUSIVITIES = [
  ["huber", "Huber: 1 / max(ε, s)"],
  ["perona-malik", "Perona–Malik: 1 / (1 + s²/ε²)"],
  ["exp", "Exponential: exp(−s²/ε) / ε"],
  ["linear", "Linear: the Laplacian"],
  ["one", "One: g = 1"],
];

/** What decides the pixels that are diffused. Choosing a kernel may choose the simulator, which takes fewer.
 * @param {Parameters} state */
const source = (state) => String([...Object.keys(IMAGE).map((key) => state[key]), Boolean(state.kernel)]);

/** The steps at which a slow run is shown on its way. The server goes on from each, so no work is done twice.
 * @param {View} view */
function* waypoints(view) {
  const { state } = view;
  for (let ms = WAYPOINT_MS; view.frame && !view.isPlaying; ms *= 2) {
    const { asked, kernelMs, facts } = view.frame;
    const isSame = source(asked) === source(state);
    const isOnTheWay = isSame && RUN.every((key) => asked[key] === state[key]) && facts.steps <= +state.steps;
    // A new picture's first step tells how long the others will take.
    const stride = isSame ? Math.ceil((ms * facts.steps) / kernelMs) : 1;
    const next = (isOnTheWay ? facts.steps : 0) + stride;
    if (!(stride > 0 && next + stride < +state.steps)) return;
    yield next;
  }
}

/** @type {Panel} */
export const panel = {
  name: "diffuse",
  title: "Diffusion",
  hint: "Drag to move the split, or drop a picture of your own.",
  keys: "← and → move the split; Space plays.",
  defaults: { ...IMAGE, against: "input", split: "50" },
  onSimulator: { steps: "6" },
  mount(view) {
    const input = imageInput(view, { ...AUTOMATIC, rate: view.defaults.rate });
    /** The number that a part of the state is, or that the noise has made it.
     * @param {keyof AUTOMATIC} key @returns {number} */
    const number = (key) => (view.state[key] === "auto" ? (view.frame?.facts[key] ?? 1) : +view.state[key]);
    /** @param {keyof AUTOMATIC} key */
    const blank = (key) => ({ state: "auto", text: () => `${round(number(key))} auto`, at: () => number(key) });
    const automatic = button("Strength from the noise", () => view.set(AUTOMATIC));
    view.watch(() => (automatic.disabled = view.state.epsilon === "auto" && view.state.steps === "auto"));
    const isLinear = () => ["linear", "one"].includes(view.state.diffusivity);
    /** @param {number} rate */
    const tau = (rate) => round(rate * (["huber", "exp"].includes(view.state.diffusivity) ? number("epsilon") : 1), 12);

    const [other, divider] = [make("canvas", { class: "other" }), make("div", { class: "divider" })];
    const [left, right] = ["left", "right"].map((side) => make("span", { class: `badge ${side}` }));
    /** The input that `other` holds, which need not be sent again.
     * @type {string | undefined} */
    let held;
    view.watch(() => {
      const { against, split } = view.state;
      for (const part of [other, divider, left]) part.hidden = against === "none" || !view.frame;
      other.style.clipPath = `inset(0 ${100 - +split}% 0 0)`;
      divider.style.left = `${split}%`;
      write(left, against === "gaussian" ? `Gaussian, σ = ${round(view.frame?.facts.sigma ?? 0)}` : "Before");
      write(right, `After ${view.frame?.facts.steps ?? number("steps")} steps`);
    });
    /** @param {number} percent */
    const split = (percent) => view.adjust({ split: String(Math.round(10 * clamp(percent, 0, 100)) / 10) });
    /** @param {Point} at */
    const splitAt = ([x]) => split((100 * x) / sheet.clientWidth);

    return {
      cursor: "col-resize",
      overlay: [other, divider, left, right],
      controls: [
        ...input.controls,
        menu(view, "diffusivity", "Diffusivity g(s)", DIFFUSIVITIES),
        slider(view, {
          key: "epsilon",
          label: "ε, the edge's scale",
          values: () => logarithmic(.../** @type {[number, number]} */ (view.frame?.facts.epsilons ?? [1e-4, 1])),
          blank: blank("epsilon"),
          isIdle: isLinear,
        }),
        slider(view, {
          key: "rate",
          label: "τ, the length of a step",
          values: () => evenly(0.01, 0.4, 0.005),
          unit: () => tau(1),
          bound: { at: STABLE, text: () => `unstable above ${brief(tau(STABLE), 4)}` },
        }),
        remark(view, "note", () => +view.state.rate > STABLE && !isLinear() && BOUNDED),
        slider(view, { key: "steps", label: "Steps", values: () => counts(MOST_STEPS), blank: blank("steps") }),
        automatic,
        remark(view, "note", () => {
          const noise = view.frame?.facts.noise;
          return automatic.disabled && noise >= 0 && `The noise is ${round(100 * noise, 2)}% of the range.`;
        }),
        player(view),
        remark(
          view,
          "warning",
          () => view.frame?.facts.diverged && "The run diverged. Green pixels are no longer finite.",
        ),
        segments(
          view,
          "Compare with",
          [
            ["input", "Before"],
            ["gaussian", "Gaussian"],
            ["none", "Nothing"],
          ],
          () => view.state.against,
          (against) => view.set({ against }),
        ),
        remark(view, "note", () => {
          const difference = view.frame?.facts.difference;
          return Number.isFinite(difference) && `The largest difference from the Gaussian is ${round(difference)}.`;
        }),
      ],
      gestures: {
        press: splitAt,
        drag: (_, at) => splitAt(at),
        arrow: ([x]) => split(+view.state.split + 5 * x),
        keys: { " ": () => view.play(!view.isPlaying) },
      },
      *passes() {
        const { against } = view.state;
        /** @param {Parameters} pass */
        const whole = (pass) => {
          const compare = against === "none" || (against === "input" && held === source(view.state)) ? "" : against;
          return { ...pass, compare };
        };
        for (const steps of waypoints(view)) yield whole({ steps: String(steps), draft: "1" });
        yield* view.lossyToExact().map(whole);
      },
      show({ other: picture, asked }) {
        if (!picture) return;
        paint(other, picture);
        picture.close();
        held = asked.compare === "input" && !asked.draft ? source(asked) : undefined;
      },
      tick() {
        const steps = number("steps");
        if (steps >= MOST_STEPS || view.frame?.facts.diverged) return undefined;
        return { steps: String(Math.min(steps + 1 + Math.floor(steps / 60), MOST_STEPS)) };
      },
      open: input.open,
    };
  },
};
