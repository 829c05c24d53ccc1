// Heat that spreads from what is painted.

import { button, player, readout, remark, row, slider } from "../view/page/controls.js";
import { brief, clamp, make, round } from "../view/page/dom.js";
import { fileInput } from "../view/page/inputs.js";
import { sheet } from "../view/page/stage.js";
import { averagesPlot } from "./plot.js";

/** @import { Point } from "../view/page/gestures.js" */
/** @import { Panel } from "../view/page/view.js" */

const MOST_STEPS = 100_000;
/** The brush's radius is in cells, on a grid whose shorter side has up to this many. On a larger one it grows. */
const USUAL_SIDE = 128;

/** @type {Panel} */
export const panel = {
  name: "heat",
  title: "Heat",
  hint: "Paint on the grid, or drop an init file.",
  keys: "Arrows move the brush, and paint with Shift; Enter dabs; Backspace undoes; Space plays.",
  defaults: { file: "", blank: "", strokes: "", brush: "4", temperature: "200" },
  onSimulator: { steps: "64" },
  mount(view) {
    const input = fileInput(view, "Open an init file…", { blank: "", strokes: "" });
    const [plot, brush] = [averagesPlot(), make("div", { class: "brush" })];
    /** The brush's cell. */
    let cell = [96, 64];
    let isPainting = false;

    /** @returns {number[]} */
    const cells = () => view.frame?.facts.cells ?? [1, 1];
    const radius = () => round(+view.state.brush * Math.max(1, Math.min(...cells()) / USUAL_SIDE));
    /** The slider's temperatures are scaled to the file's, so that paint shows.
     * @param {number} degrees */
    const scaled = (degrees) => brief(degrees * (view.frame?.facts.degree ?? 1));
    /** Where the grid starts on one axis, and the size of a cell, as shares of the picture.
     * @param {number} axis */
    const ruler = (axis) => {
      const side = (axis ? view.frame?.picture.height : view.frame?.picture.width) || 1;
      const area = view.frame?.facts.plot ?? [0, 0, 1, 1];
      return { start: area[axis] / side, pitch: area[axis + 2] / side / cells()[axis] };
    };
    const showBrush = () => {
      const [left, top] = [0, 1].map(
        (axis) => `${100 * (ruler(axis).start + (cell[axis] + 0.5) * ruler(axis).pitch)}%`,
      );
      const [width, height] = [0, 1].map((axis) => `${100 * (2 * radius() + 1) * ruler(axis).pitch}%`);
      Object.assign(brush.style, { left, top, width, height });
    };
    view.watch(showBrush);
    /** @param {number[]} to */
    const moveBrush = (to) => {
      cell = to.map((part, axis) => clamp(Math.floor(part), 0, cells()[axis] - 1));
      showBrush();
    };
    /** @param {Point} at */
    const point = (at) => {
      const sides = [sheet.clientWidth, sheet.clientHeight];
      moveBrush(at.map((pixels, axis) => (pixels / sides[axis] - ruler(axis).start) / ruler(axis).pitch));
    };

    // Paint belongs to the start of the run, so that a command line can repeat it.
    const dab = () => {
      const [{ strokes }, temperature] = [view.state, scaled(+view.state.temperature)];
      view.isPlaying = false;
      view.set({ steps: "0", strokes: `${strokes && `${strokes}*`}${[temperature, radius(), ...cell].join("_")}` });
    };
    const extend = () => {
      const end = `_${cell.join("_")}`;
      if (!view.state.strokes.endsWith(end)) view.set({ strokes: view.state.strokes + end });
    };
    const undo = () => view.set({ strokes: view.state.strokes.split("*").slice(0, -1).join("*") });

    /** @param {number} column */
    const average = (column) => view.frame && (view.frame.facts.history.at(-1)[column]?.toPrecision(8) ?? "not finite");
    const hasDiverged = () => average(1) === "not finite";
    const averages = readout(view, { Average: () => average(1), "Average absolute difference": () => average(2) });
    averages.className = "averages";

    return {
      cursor: "crosshair",
      overlay: [brush],
      controls: [
        ...input.controls,
        row(
          slider(view, { key: "brush", label: "Brush", range: () => [0, 16, 1], isLocal: true }),
          slider(view, {
            key: "temperature",
            label: "Temperature",
            range: () => [-300, 300, 10],
            text: scaled,
            isLocal: true,
          }),
        ),
        row(
          button("Undo", undo),
          button("Clear", () => view.set({ blank: "1", strokes: "", steps: "0" })),
        ),
        slider(view, {
          key: "constant",
          label: "c, the diffusion constant",
          range: () => [0, 1.25, 0.01],
          bound: { at: 1, text: () => "unstable above 1" },
        }),
        slider(view, { key: "steps", label: "Steps", range: () => [0, MOST_STEPS], scale: "count" }),
        player(view),
        make("div", { class: "field" }, plot.element, averages),
        remark(view, "warning", () => hasDiverged() && "The run diverged. Green cells are no longer finite."),
      ],
      gestures: {
        hover: point,
        press(at) {
          isPainting = Boolean(view.frame);
          point(at);
          if (isPainting) dab();
        },
        drag(_, at) {
          point(at);
          if (isPainting) extend();
        },
        release() {
          if (isPainting && !matchMedia("(prefers-reduced-motion: reduce)").matches) view.play(true);
          isPainting = false;
        },
        arrow(direction, isShifted) {
          if (isShifted) dab();
          moveBrush(cell.map((part, axis) => part + direction[axis] * Math.ceil(cells()[axis] / 48)));
          if (isShifted) extend();
        },
        keys: { Enter: dab, Backspace: undo, " ": () => view.play(!view.isPlaying) },
      },
      // A heat map is small as a PNG.
      passes: () => [{}],
      show: ({ facts }) => plot.draw(facts.history),
      tick() {
        const steps = +view.state.steps;
        if (steps >= MOST_STEPS || hasDiverged()) return undefined;
        return { steps: String(Math.min(steps + 1 + Math.floor(steps / 100), MOST_STEPS)) };
      },
      open: input.open,
    };
  },
};
