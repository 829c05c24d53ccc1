// Diffusion of a picture, split against the picture itself or its Gaussian blur.

import { menu, player, remark, segments } from "../view/page/controls.js";
import { clamp, make, paint, round, write } from "../view/page/dom.js";
import { fileInput } from "../view/page/inputs.js";
import { counts, evenly, logarithmic, slider } from "../view/page/slider.js";
import { sheet } from "../view/page/stage.js";

/** @import { Parameters } from "../view/page/api.js" */
/** @import { Point } from "../view/page/gestures.js" */
/** @import { Panel, View } from "../view/page/view.js" */

const MOST_STEPS = 10_000;
/** The state's `rate` is τ·g(0), which is stable up to this whatever ε is. */
const STABLE = 0.25;
/** What decides a run, but for its length. */
const RUN = ["file", "diffusivity", "epsilon", "rate", "kernel"];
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

/** The steps at which a slow run is shown on its way. The server goes on from each, so no work is done twice.
 * @param {View} view */
function* waypoints(view) {
  const { state } = view;
  for (let ms = WAYPOINT_MS; view.frame && !view.isPlaying; ms *= 2) {
    const { asked, kernelMs } = view.frame;
    const isOnTheWay = RUN.every((key) => asked[key] === state[key]) && +asked.steps <= +state.steps;
    // A new picture's first step tells how long the others will take.
    const stride = asked.file === state.file ? Math.ceil((ms * +asked.steps) / kernelMs) : 1;
    const next = (isOnTheWay ? +asked.steps : 0) + stride;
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
  defaults: {
    file: "",
    rate: "0.2",
    against: "input",
    split: "50",
  },
  onSimulator: { steps: "6" },
  mount(view) {
    const input = fileInput(view, "Open a picture…");
    const isLinear = () => ["linear", "one"].includes(view.state.diffusivity);
    /** @param {number} rate */
    const tau = (rate) =>
      round(rate * (["huber", "exp"].includes(view.state.diffusivity) ? +view.state.epsilon : 1), 12);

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
      write(right, `After ${view.frame?.asked.steps ?? view.state.steps} steps`);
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
          values: () => logarithmic(0.001, 1),
          isIdle: isLinear,
        }),
        slider(view, {
          key: "rate",
          label: "τ, the length of a step",
          values: () => evenly(0.01, 0.4, 0.005),
          unit: () => tau(1),
          bound: { at: STABLE, text: () => `unstable above ${tau(STABLE)}` },
        }),
        remark(view, "note", () => +view.state.rate > STABLE && !isLinear() && BOUNDED),
        slider(view, { key: "steps", label: "Steps", values: () => counts(MOST_STEPS) }),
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
        const { against, file, rate } = view.state;
        /** @param {Parameters} pass */
        const whole = (pass) => {
          const compare = against === "none" || (against === "input" && held === file) ? "" : against;
          return { ...pass, compare, tau: String(tau(+rate)) };
        };
        for (const steps of waypoints(view)) yield whole({ steps: String(steps), draft: "1" });
        yield* view.lossyToExact().map(whole);
      },
      show({ other: picture, asked }) {
        if (!picture) return;
        paint(other, picture);
        picture.close();
        held = asked.compare === "input" && !asked.draft ? asked.file : undefined;
      },
      tick() {
        const steps = +view.state.steps;
        if (steps >= MOST_STEPS || view.frame?.facts.diverged) return undefined;
        return { steps: String(Math.min(steps + 1 + Math.floor(steps / 60), MOST_STEPS)) };
      },
      open: input.open,
    };
  },
};
