// Heat that spreads from what is painted.

import { button, player, readout, remark, row } from "../view/page/controls.js";
import { brief, clamp, make, round } from "../view/page/dom.js";
import { fileInput } from "../view/page/inputs.js";
import { counts, evenly, slider } from "../view/page/slider.js";
import { sheet } from "../view/page/stage.js";
import { averagesPlot } from "./plot.js";

/** @import { Point } from "../view/page/gestures.js" */
/** @import { Panel } from "../view/page/view.js" */

const MOST_STEPS = 100_000;
/** The brush's radius is in cells, on a grid whose shorter side has up to this many. On a larger one it grows. */
const USUAL_SIDE = 128;
/** Among the strokes, it wipes the grid. Those before it stay in the state, for Undo. */
const CLEAR = "clear";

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
    const radius = () => round(Math.abs(+view.state.brush) * Math.max(1, Math.min(...cells()) / USUAL_SIDE));
    /** The slider's temperatures are scaled to the file's, so that paint shows. */
    const degree = () => view.frame?.facts.degree ?? 1;
    const isOnGrid = () => cell.every((part, axis) => part >= 0 && part < cells()[axis]);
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
      brush.hidden = !isOnGrid();
    };
    view.watch(showBrush);
    /** @param {number[]} to */
    const moveBrush = (to) => {
      cell = to.map(Math.floor);
      showBrush();
    };
    /** @param {Point} at */
    const point = (at) => {
      const sides = [sheet.clientWidth, sheet.clientHeight];
      moveBrush(at.map((pixels, axis) => (pixels / sides[axis] - ruler(axis).start) / ruler(axis).pitch));
    };

    const strokes = () => view.state.strokes.split("*").filter(Boolean);
    /** Paint belongs to the start of the run, so that a command line can repeat it.
     * @param {string} stroke */
    const add = (stroke) => {
      view.isPlaying = false;
      view.set({ steps: "0", strokes: [...strokes(), stroke].join("*") });
    };
    /** The brush's place in the whole grid, of which the simulator may show a part. */
    const place = () => cell.map((index, axis) => index + (view.frame?.facts.part?.origin[axis] ?? 0)).join("_");
    const dab = () => add([brief(+view.state.temperature * degree(), 12), radius(), place()].join("_"));
    /** @param {number[]} by */
    const nudge = (by) => moveBrush(cell.map((part, axis) => clamp(part + by[axis], 0, cells()[axis] - 1)));
    const extend = () => {
      const end = `_${place()}`;
      if (!view.state.strokes.endsWith(end)) view.set({ strokes: view.state.strokes + end });
    };
    const undo = () => view.set(view.state.strokes ? { strokes: strokes().slice(0, -1).join("*") } : { blank: "" });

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
        remark(view, "note", () => {
          const [size, whole] = ["size", "whole"].map((key) => view.frame?.facts.part?.[key].join(" × "));
          return size && `The simulator takes ${size} of the ${whole} cells, around the hottest, as a grid of its own.`;
        }),
        slider(view, { key: "brush", label: "Brush", values: () => evenly(0, 16, 1), isLocal: true }),
        slider(view, {
          key: "temperature",
          label: "Temperature",
          values: () => evenly(-300, 300, 10),
          unit: degree,
          isLocal: true,
        }),
        row(
          button("Undo", undo),
          button("Clear", () => add(CLEAR)),
        ),
        slider(view, {
          key: "constant",
          label: "c, the diffusion constant",
          values: () => evenly(0, 1.25, 0.01),
          bound: { at: 1, text: () => "unstable above 1" },
        }),
        slider(view, { key: "steps", label: "Steps", values: () => counts(MOST_STEPS) }),
        player(view),
        make("div", { class: "field" }, plot.element, averages),
        remark(view, "warning", () => hasDiverged() && "The run diverged. Green cells are no longer finite."),
      ],
      gestures: {
        hover: point,
        press(at) {
          point(at);
          isPainting = Boolean(view.frame) && isOnGrid();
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
          nudge([0, 0]);
          if (isShifted) dab();
          nudge(direction.map((way, axis) => way * Math.ceil(cells()[axis] / 48)));
          if (isShifted) extend();
        },
        keys: { Enter: () => isOnGrid() && dab(), Backspace: undo, " ": () => view.play(!view.isPlaying) },
      },
      // A heat map is small as a PNG.
      passes() {
        const wiped = strokes().lastIndexOf(CLEAR) + 1;
        const small = view.device === "sim" ? "1" : "";
        return [{ small, blank: wiped ? "1" : view.state.blank, strokes: strokes().slice(wiped).join("*") }];
      },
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
