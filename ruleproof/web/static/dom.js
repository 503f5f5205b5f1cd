// Builds elements. Text only ever becomes text nodes, so no name or file can become markup.

export const SVG = "http://www.w3.org/2000/svg";

const present = (children) => children.flat(Infinity).filter((each) => each || each === 0);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** `tag` may carry classes, as in "div.card.wide". A function among the attributes is a listener. */
export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = filled(document.createElement(name), attributes, children);
  element.classList.add(...classes);
  return element;
}

export function s(name, attributes, ...children) {
  return filled(document.createElementNS(SVG, name), attributes, children);
}

/** Replaces the children. The focus stays with the element that has the same `data-key`. */
export function fill(container, ...children) {
  const key = container.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  container.replaceChildren(...present(children));
  if (key !== undefined)
    container.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
}

/** `options` are pairs of a value and its label. */
export function select(options, chosen, onchange, attributes = {}) {
  const items = options.map(([value, label]) => h("option", { selected: value === chosen }, label));
  return h(
    "select",
    { ...attributes, onchange: (event) => onchange(options[event.target.selectedIndex][0]) },
    items,
  );
}

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export function form(onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return h("form", { onsubmit: submit }, children);
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const settings = (constants) =>
  Object.entries(constants)
    .map((pair) => pair.join("="))
    .join(", ");

let toastTimer;

export function toast(text, kind = "notice") {
  const place = document.getElementById("toast");
  clearTimeout(toastTimer);
  fill(
    place,
    text && h(`p.${kind}`, null, h("b", { "aria-hidden": true }, kind === "refusal" ? "✗" : "i"), text),
  );
  toastTimer = setTimeout(() => fill(place), 3000 + 60 * text.length);
}

export const complain = (error) => toast(error.message, "refusal");

/** `build` gets a function that closes the dialog. The promise has the value given to that. */
export function dialog(title, build) {
  return new Promise((resolve) => {
    const close = (value) => {
      resolve(value);
      box.close();
    };
    const onclose = () => {
      box.remove();
      resolve(undefined);
    };
    const box = h("dialog", { "aria-label": title, onclose }, h("h2", null, title), build(close));
    box.append(button("×", () => close(), { class: "dismiss", "aria-label": "Close" }));
    document.body.append(box);
    box.showModal();
  });
}

export function confirmed(title, text, verb) {
  return dialog(title, (close) => [
    h("p", null, text),
    h(
      "div.row",
      null,
      button("Cancel", () => close(false)),
      button(verb, () => close(true), { class: "primary" }),
    ),
  ]);
}

/** Calls `handle` with the keys that no field, dialog or shortcut of the browser has a use for. */
export function onKeys(signal, handle) {
  const listen = (event) => {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented;
    const isPress = ["Enter", " "].includes(event.key) && event.target.closest("button, a, summary");
    if (isTaken || isPress || event.target.closest("input, select, textarea, dialog")) return;
    if (handle(event.key.length === 1 ? event.key.toLowerCase() : event.key, event)) event.preventDefault();
  };
  document.addEventListener("keydown", listen, { signal });
}

/** Scrolls a list, and not the page, until the item shows. */
export function reveal(list, item) {
  if (!item) return;
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
}
