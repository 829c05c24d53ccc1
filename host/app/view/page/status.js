// What every panel shows: the choice of kernels with their times, and the command line.

import { encode, post } from "./api.js";
import { readout, remark, segments } from "./controls.js";
import { duration, find, make, save, write } from "./dom.js";
import { complain } from "./view.js";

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
  let job = "";
  view.watch(() => {
    if (!view.frame || view.frame.asked.draft) return;
    const { asked, kernelMs } = view.frame;
    const now = encode({ ...asked, kernel: "", compare: "", split: "" });
    if (now !== job) for (const time of times.values()) write(time, "–");
    job = now;
    write(times.get(named(asked.kernel)) ?? make("small"), duration(kernelMs));
  });
  /** @param {string} kernel */
  const choose = (kernel) => {
    const limits = Object.entries((kind === "cpu" && kernel && view.panel.onSimulator) || {});
    view.set({ ...Object.fromEntries(limits.filter(([key, most]) => +view.state[key] > +most)), kernel });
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

/** @param {View} view */
export function followCommand(view) {
  write(command, "");
  view.watch(() => {
    const { frame, isCurrent } = view;
    // A coarse draft names the size of the finished picture, which is the one to make.
    const size = frame?.asked.draft?.includes("x") && `--size ${frame.asked.draft}`;
    if (frame) showCommand(size ? frame.command.replace(/--size \S+/, size) : frame.command);
    command.classList.toggle("is-stale", !isCurrent && !view.isPlaying);
    download.disabled = !isCurrent || view.isPlaying;
    input.hidden = !frame?.input;
    input.title = `The command reads ${frame?.input}`;
  });
  download.onclick = () => view.frame && save(view.frame.file, view.frame.output);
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
