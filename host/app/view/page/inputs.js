// A file of the user's own.

import { post } from "./api.js";
import { button, remark, row } from "./controls.js";
import { make } from "./dom.js";
import { complain } from "./view.js";

/** @import { Parameters } from "./api.js" */
/** @import { View } from "./view.js" */

/** `fresh` is what else changes when the input does. A panel whose state names a file can go back to its example.
 * @param {View} view @param {string} label @param {Parameters} fresh */
export function fileInput(view, label, fresh = {}) {
  /** @type {{ parameters: Parameters, notes: string[] }} */
  let last = { parameters: {}, notes: [] };
  /** @param {File} file */
  const open = async (file) => {
    try {
      const { maxUpload } = view.about;
      if (file.size > maxUpload) {
        throw new Error(`${file.name}: the page takes up to ${maxUpload >> 20} MiB; use the command line`);
      }
      last = await (await post("upload", { panel: view.panel.name, name: file.name }, file)).json();
      // The user may have turned to another panel meanwhile.
      if (picker.isConnected) view.set({ ...fresh, ...last.parameters });
    } catch (error) {
      complain(error);
    }
  };
  const picker = make("input", { type: "file", hidden: "" });
  picker.addEventListener("change", () => {
    if (picker.files?.length) open(picker.files[0]);
    picker.value = "";
  });
  const buttons = row(
    button(label, () => picker.click()),
    ...("file" in view.state ? [button("Example", () => view.set({ ...fresh, file: "" }))] : []),
  );
  const isInUse = () => Object.entries(last.parameters).every(([key, value]) => view.state[key] === value);
  const notes = remark(view, "note", () => isInUse() && last.notes.join("; "));
  return { open, controls: [buttons, notes, picker] };
}
