// The server's requests.

/** @typedef {Record<string, string>} Parameters */

/**
 * @typedef {object} Frame
 * @property {Parameters} asked The request that it answers.
 * @property {Blob} file The picture as it came.
 * @property {ImageBitmap} picture
 * @property {ImageBitmap} [other] A picture to compare with.
 * @property {string} command
 * @property {string | null} input The file that the command reads.
 * @property {string} output The file that it writes.
 * @property {"gpu" | "sim" | "cpu"} device
 * @property {string[]} kernels Those that ran.
 * @property {string[]} offered The exercise's, if none did.
 * @property {Count[] | null} profile
 * @property {number} kernelMs
 * @property {number} serverMs
 * @property {Record<string, any>} facts What only its panel knows.
 */

/** What the simulator counted on a line of Rust.
 * @typedef {{ kernel: string, file: string, line: number, cost: string, advice: string | null }} Count */

/**
 * @typedef {object} About
 * @property {Frame["device"]} kind
 * @property {string} name
 * @property {number} maxUpload
 * @property {number} maxPixels
 * @property {Record<string, Parameters>} defaults Each panel's, from its exercise's parameters.
 */

/** The server dropped a request for another of the same lane. */
export class Superseded extends Error {}

/** A name for this tab. The server cancels a lane's stale request, and no other lane's. */
export const tab = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

/** @param {Parameters} parameters */
export function encode(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== "")).toString();
}

/** The parameters are the body, which has more room than a URL, unless a file is.
 * @param {string} path @param {Parameters} parameters @param {Blob} [file] */
export async function post(path, parameters, file) {
  const [url, body] = file ? [`${path}?${encode(parameters)}`, file] : [path, new URLSearchParams(encode(parameters))];
  const response = await fetch(url, { method: "POST", body }).catch(() => {
    throw new Error("the server does not answer; is warplab view still running?");
  });
  if (!response.ok) throw new (response.status === 409 ? Superseded : Error)(await response.text());
  return response;
}

/** @param {Parameters} asked @returns {Promise<Frame>} */
export async function fetchFrame(asked) {
  const bytes = await (await post("frame", asked)).arrayBuffer();
  let end = 4 + new DataView(bytes).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.slice(4, end)));
  /** @type {Blob[]} */
  const files = header.lengths.map((/** @type {number} */ length) => new Blob([bytes.slice(end, (end += length))]));
  const [picture, other] = await Promise.all(files.map((file) => createImageBitmap(file)));
  return { ...header, asked, file: files[0], picture, other };
}
