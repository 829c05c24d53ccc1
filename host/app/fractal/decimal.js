// Decimal numbers of any length and size, so that a zoom stays exact far beyond the range of a double.

/** `digits × 10^exponent`.
 * @typedef {{ digits: bigint, exponent: number }} Decimal */

/** The server's limit on digits and exponents. */
const MOST = 110_000;

/** @param {string} text @returns {Decimal | undefined} */
export function parse(text) {
  const parts = /^([-+]?)(\d*)\.?(\d*)(?:e([-+]?\d+))?$/i.exec(text.trim().replaceAll("−", "-"));
  if (!parts || text.length > MOST) return undefined;
  const [, sign, whole, fraction, exponent = "0"] = parts;
  if (whole + fraction === "" || Math.abs(Number(exponent)) > MOST) return undefined;
  return { digits: BigInt(sign + whole + fraction), exponent: Number(exponent) - fraction.length };
}

/** @param {Decimal} number */
export function format({ digits, exponent }) {
  const all = String(digits < 0n ? -digits : digits);
  const [sign, kept, point] = [digits < 0n ? "-" : "", all.replace(/0+$/, ""), all.length + exponent];
  if (kept === "") return "0";
  if (point <= 0 && point > -5) return `${sign}0.${"0".repeat(-point)}${kept}`;
  return `${sign}${kept[0]}${kept.length > 1 ? "." : ""}${kept.slice(1)}${point === 1 ? "" : `e${point - 1}`}`;
}

/** The same number with another exponent, cut towards 0 if that is larger.
 * @param {Decimal} number @param {number} to @returns {Decimal} */
export function rescale({ digits, exponent }, to) {
  const power = 10n ** BigInt(Math.abs(exponent - to));
  return { digits: exponent > to ? digits * power : digits / power, exponent: to };
}

/** @param {Decimal} one @param {Decimal} other @returns {Decimal} */
export function plus(one, other) {
  const exponent = Math.min(one.exponent, other.exponent);
  return { digits: rescale(one, exponent).digits + rescale(other, exponent).digits, exponent };
}

/** The factor counts to 12 decimals.
 * @param {Decimal} number @param {number} factor @returns {Decimal} */
export function times({ digits, exponent }, factor) {
  return { digits: digits * BigInt(Math.round(factor * 1e12)), exponent: exponent - 12 };
}

/** The least power of ten above the magnitude.
 * @param {Decimal} number */
export function order({ digits, exponent }) {
  return String(digits).replace("-", "").length + exponent;
}

/** @param {Decimal} number @param {number} count */
export const significant = (number, count) => rescale(number, order(number) - count);

/** @param {Decimal} above @param {Decimal} below */
export function ratio(above, below) {
  const [top, bottom] = [above, below].map((number) => significant(number, 17));
  return top.digits === 0n ? 0 : (Number(top.digits) / Number(bottom.digits)) * 10 ** (top.exponent - bottom.exponent);
}
