// A file of the user's own.

import { post } from "./api.js";
import { button, remark, row } from "./controls.js";
import { find, make, write } from "./dom.js";
import { complain } from "./view.js";

/** @import { Parameters } from "./api.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Upload
 * @property {string} name
 * @property {{ parameters: Parameters, notes: string[] }} [answer] There is none while it is on its way.
 * @property {Parameters} [before] The values that it replaced, once it is in use.
 */

const working = find("working", HTMLElement);

/** Each panel's last upload, and its newest view. An upload goes on while another panel is open.
 * @type {Record<string, Upload | undefined>} */
const uploads = {};
/** @type {Record<string, View>} */
const views = {};

/** @param {View} view @param {File} file */
async function send({ about, panel }, file) {
  /** @type {Upload} */
  const upload = { name: file.name };
  uploads[panel.name] = upload;
  views[panel.name].notify();
  try {
    if (file.size > about.maxUpload) {
      throw new Error(`${file.name}: the page takes up to ${about.maxUpload >> 20} MiB; use the command line`);
    }
    upload.answer = await (await post("upload", { panel: panel.name, name: file.name }, file)).json();
  } catch (error) {
    if (uploads[panel.name] === upload) delete uploads[panel.name];
    complain(error);
  }
  views[panel.name].notify();
}

/** `fresh` is what else changes when the input does. A panel whose state names a file can go back to its example.
 * @param {View} view @param {string} label @param {Parameters} fresh */
export function fileInput(view, label, fresh = {}) {
  const { name } = view.panel;
  views[name] = view;
  const open = (/** @type {File} */ file) => send(view, file);
  const picker = make("input", { type: "file", hidden: "" });
  picker.addEventListener("change", () => {
    if (picker.files?.length) open(picker.files[0]);
    picker.value = "";
  });
  /** @param {Parameters} state @param {Parameters} like */
  const part = (state, like) => Object.fromEntries(Object.keys(like).map((key) => [key, state[key]]));
  const example = button("Example", () => {
    const usual = { ...view.defaults, ...(view.device === "sim" && view.panel.onSimulator) };
    view.jump(part(usual, { file: "", ...fresh }));
  });
  const undo = button("Undo opening", () => {
    const { before } = uploads[name] ?? {};
    delete uploads[name];
    view.set(before);
  });
  view.onClose(() => write(working, ""));
  const isInUse = () => {
    const { answer } = uploads[name] ?? {};
    return answer && Object.entries(answer.parameters).every(([key, value]) => view.state[key] === value);
  };

  view.watch(() => {
    const upload = uploads[name];
    write(working, upload && !upload.answer ? `Opening ${upload.name}…` : "");
    undo.hidden = !isInUse();
    if (!upload?.answer || upload.before) return;
    const { parameters } = upload.answer;
    // The same file again, as after a restart, keeps the work that was done on it.
    const changes = parameters.file && parameters.file === view.state.file ? {} : { ...fresh, ...parameters };
    upload.before = part(view.state, changes);
    view.jump(changes);
  });
  const notes = remark(view, "note", () => {
    const { name: file, answer, before = {} } = uploads[name] ?? {};
    if (!answer || !isInUse()) return "";
    const changed = Object.keys(before).filter((key) => before[key] !== view.state[key]);
    const names = new Set(changed.map((key) => view.panel.names?.[key] ?? key));
    const opened = answer.parameters.file ? file : `${file} set: ${[...names].join(", ") || "nothing new"}`;
    return [opened, ...answer.notes].join("; ");
  });
  const buttons = row(
    button(label, () => picker.click()),
    "file" in view.state ? example : undo,
  );
  return { open, controls: [buttons, notes, picker] };
}
