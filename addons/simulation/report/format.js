/** @type {[number, string][]} */
const timeUnits = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

/** @param {number} value @param {number} decimals */
function digits(value, decimals) {
  return value.toLocaleString("en", { maximumFractionDigits: decimals });
}

/** @type {Format} */
function asCount(value) {
  const size = Math.abs(value);
  return digits(value, size < 1 ? 2 : size < 100 ? 1 : 0);
}

/** @param {number} seconds */
function unitFor(seconds) {
  return timeUnits.find(([size]) => Math.abs(seconds) >= 2 * size) ?? timeUnits[3];
}

/** @type {Format} */
function asTime(seconds) {
  const [size, unit] = unitFor(seconds);
  return `${asCount(seconds / size)} ${unit}`;
}

/** @type {Format} */
function asShare(share) {
  return `${digits(share * 100, Math.abs(share) < 0.001 ? 3 : 1)}%`;
}

/** @type {Format} */
function asMoney(amount) {
  const decimals = Math.abs(amount) < 1000 && amount !== 0 ? 2 : 0;
  return amount.toLocaleString("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
}

/** @param {Run} run @param {number} seconds @param {boolean} withTime */
function asDate(run, seconds, withTime) {
  const text = new Date(Date.parse(run.start) + seconds * 1000).toISOString();
  return withTime ? `${text.slice(0, 10)} ${text.slice(11, 16)} UTC` : text.slice(0, 10);
}

/** A figure with its margin, if it has one.
 * @param {Figures | undefined} holder @param {string} name @param {Format} format @returns {Child} */
function figure(holder, name, format) {
  const value = holder?.[name];
  if (value === null || value === undefined) return html("span", { class: "faint" }, "–");
  const margin = holder?.[`${name}_margin`];
  const [size] = unitFor(value);
  const beside = margin && (format === asTime ? asCount(margin / size) : format(margin));
  return [format(value), beside ? html("small", {}, ` ± ${beside}`) : null];
}

/** Round values from 0 to `most` or just beyond. @param {number} most @param {number} count */
function ticksUpTo(most, count) {
  const rough = (most || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil((most || 1) / step - 1e-9) + 1 }, (_, at) => at * step);
}
