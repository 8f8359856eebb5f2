// Elements are built node by node and never from markup, so that a model's names stay text.

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) element.append(child);
  };
  add(children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const tooltip = html("div", { class: "tooltip", role: "status", hidden: "" });

/**
 * Shows a title and rows of name and value while the pointer or the focus is on the element.
 * @param {Element} element
 * @param {(x: number) => [string, Child[][]]} describe Gets how far across the pointer is, 0 to 1.
 */
function explain(element, describe) {
  /** @param {Event} event */
  const show = (event) => {
    const box = element.getBoundingClientRect();
    const [x, y] =
      event instanceof MouseEvent ? [event.clientX, event.clientY] : [box.left, box.bottom];
    const [title, rows] = describe((x - box.left) / box.width);
    const lines = rows.map((row) =>
      html(
        "tr",
        {},
        row.map((cell) => html("td", {}, cell)),
      ),
    );
    tooltip.replaceChildren(html("strong", {}, title), html("table", {}, lines));
    tooltip.hidden = false;
    const above = y + tooltip.offsetHeight + 24 > innerHeight;
    tooltip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
    tooltip.style.top = `${above ? y - tooltip.offsetHeight - 12 : y + 16}px`;
  };
  for (const type of ["pointermove", "focus"]) element.addEventListener(type, show);
  for (const type of ["pointerleave", "blur"]) {
    element.addEventListener(type, () => (tooltip.hidden = true));
  }
  return element;
}

/** @param {string} colour */
function swatch(colour) {
  return html("i", { class: "swatch", style: `background: ${colour}` });
}

/** @param {{name: string, colour: string}[]} entries */
function legend(entries) {
  return html(
    "p",
    { class: "legend" },
    entries.map((one) => html("span", {}, swatch(one.colour), one.name)),
  );
}

/** @param {Child[]} head @param {Child[][]} rows */
function table(head, rows) {
  const shown = 15;
  const body = html(
    "tbody",
    {},
    rows.map((row) =>
      html(
        "tr",
        {},
        row.map((cell) => html("td", {}, cell)),
      ),
    ),
  );
  const titles = html(
    "thead",
    {},
    html(
      "tr",
      {},
      head.map((cell) => html("th", {}, cell)),
    ),
  );
  const whole = html(
    "div",
    { class: "scrolls" },
    html("table", { class: "figures" }, titles, body),
  );
  if (rows.length <= shown) return whole;
  const more = html("button", { class: "more" }, `Show all ${rows.length} rows`);
  body.classList.add("folded");
  more.addEventListener("click", () => {
    body.classList.remove("folded");
    more.remove();
  });
  return fill(whole, {}, [more]);
}

/** @param {Figure[]} values */
function greatest(values) {
  return values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);
}

/** @template T @param {T[]} items */
function distinct(items) {
  return [...new Set(items)];
}

/** A member that the file has, and not one that every object inherits.
 * @template T @param {Record<string, T> | undefined} entries @param {string} id */
function entry(entries, id) {
  return entries && Object.hasOwn(entries, id) ? entries[id] : undefined;
}
