// What every panel shows: the choice of kernels with their times, and the command line.

import { encode, post, tab } from "./api.js";
import { readout, remark, segments } from "./controls.js";
import { duration, find, make, save, write } from "./dom.js";
import { complain } from "./view.js";

/** @import { Frame } from "./api.js" */
/** @import { View } from "./view.js" */

const command = find("command", HTMLElement);
const [copy, input, download] = ["copy", "input", "download"].map((id) => find(id, HTMLButtonElement));

const NOTES = {
  gpu: "",
  cpu: "With no GPU, Tuned and Textbook run on the simulator, on a small job.",
  sim: "These are the real kernels, on the simulator. Its times say nothing about a GPU's.",
};

/** @param {View} view */
export function engineControls(view) {
  const { kind } = view.about;
  const names = [...(kind === "cpu" ? [["", "CPU"]] : []), ["tuned", "Tuned"], ["textbook", "Textbook"]];
  const times = new Map(names.map(([value]) => [value, make("small")]));
  const named = (kernel = "") => kernel || (kind === "cpu" ? "" : "tuned");

  // A time stays beside its kernel for as long as the job is the same.
  let [job, measured] = ["", new Map()];
  view.watch(() => {
    const { asked = {}, kernelMs = 0 } = view.frame ?? {};
    const isTimed = view.frame && !asked.draft && !view.isStale;
    const now = encode({ ...asked, kernel: "", compare: "", split: "", shelved: "", pin: "" });
    if (isTimed && now !== job) [job, measured] = [now, new Map()];
    if (isTimed) measured.set(named(asked.kernel), duration(kernelMs));
    for (const [kernel, time] of times) write(time, isTimed ? (measured.get(kernel) ?? "–") : "…");
  });
  /** What is too large for the simulator is shelved, and comes back with the CPU unless it was set anew.
   * @param {string} kernel */
  const choose = (kernel) => {
    const [{ state }, limits] = [view, (kind === "cpu" && view.panel.onSimulator) || {}];
    if (kernel && !state.kernel) {
      const keys = Object.keys(limits).filter((key) => +state[key] > +limits[key]);
      const [cut, whole] = [limits, state].map((from) => Object.fromEntries(keys.map((key) => [key, from[key]])));
      view.set({ ...cut, shelved: encode(whole), kernel });
    } else if (!kernel) {
      const back = [...new URLSearchParams(state.shelved)].filter(([key]) => state[key] === limits[key]);
      view.set({ ...Object.fromEntries(back), shelved: "", kernel });
    } else view.set({ kernel });
  };
  /** @type {[string, string, Node][]} */
  const options = names.map(([value, name]) => [value, name, times.get(value) ?? make("small")]);
  return [
    segments(view, "Kernel, and its time", options, () => named(view.state.kernel), choose),
    readout(view, {
      "Last frame": () => view.frame && `${view.frame.picture.width} × ${view.frame.picture.height}`,
      "Kernel / server": () => view.frame && [view.frame.kernelMs, view.frame.serverMs].map(duration).join(" / "),
    }),
    remark(view, "note", () => NOTES[view.device]),
  ];
}

/** @param {string} line */
function showCommand(line) {
  if (line === command.textContent) return;
  const parts = line
    .split(/ (?=--?[a-z])/)
    .flatMap((part) => [" ", make("span", { class: part.length > 32 ? "long" : "short" }, part)]);
  command.replaceChildren(...parts.slice(1));
}

/** Whether the server is making a file to download. */
let isMaking = false;
let refresh = () => {};

/** An upload's result is no picture of the page's, but a file like the upload.
 * @param {Frame} frame */
async function saveResult({ facts, asked, file, output }) {
  if (!facts.image) return save(file, output);
  /** @param {boolean} now */
  const making = (now) => {
    isMaking = now;
    write(download, now ? "Making…" : "Download");
    refresh();
  };
  making(true);
  try {
    save(await (await post("result", { ...asked, lane: `${tab}-result` })).blob(), output);
  } catch (error) {
    complain(error);
  }
  making(false);
}

/** @param {View} view */
export function followCommand(view) {
  refresh = () => view.notify();
  write(command, "");
  view.watch(() => {
    const { frame, isCurrent } = view;
    // A coarse draft names the size of the finished picture, which is the one to make.
    const size = frame?.asked.draft?.includes("x") && `--size ${frame.asked.draft}`;
    if (frame) showCommand(size ? frame.command.replace(/--size \S+/, size) : frame.command);
    download.disabled = !isCurrent || view.isPlaying || isMaking;
    input.hidden = !frame?.input;
    input.title = `The command reads ${frame?.input}`;
  });
  download.onclick = () => view.frame && saveResult(view.frame);
  input.onclick = () => {
    const { asked = {}, input: name } = view.frame ?? {};
    post("input", asked).then(async (response) => save(await response.blob(), name ?? ""), complain);
  };
}

copy.addEventListener("click", async () => {
  getSelection()?.selectAllChildren(command);
  const done = await navigator.clipboard.writeText(command.textContent).then(
    () => "Copied",
    () => "Selected",
  );
  write(copy, done);
  setTimeout(() => write(copy, "Copy"), 1500);
});
