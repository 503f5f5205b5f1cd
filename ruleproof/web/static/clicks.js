// Tells the later clicks of a double click from clicks that are meant by themselves.

// A phone counts quick taps as one run even where they land on neighboring places.
const SAME_PLACE = 20;
const repeats = new WeakSet();
let last = null;

addEventListener(
  "click",
  (event) => {
    if (!event.detail) return; // A key or a script made it.
    const isNear = last && Math.hypot(event.clientX - last.x, event.clientY - last.y) < SAME_PLACE;
    if (event.detail > 1 && isNear) repeats.add(event);
    last = { x: event.clientX, y: event.clientY };
  },
  { capture: true },
);

export const isRepeat = (event) => repeats.has(event);

/** Until `signal`, a double click or a held key acts once, whatever has come under the pointer meanwhile. */
export function actOnce(signal) {
  const drop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onclick = (event) =>
    isRepeat(event) && event.target.closest("button, a, summary, .check") && drop(event);
  const onkeydown = (event) =>
    event.repeat &&
    ["Enter", " "].includes(event.key) &&
    event.target.closest("button, .board") &&
    drop(event);
  document.addEventListener("click", onclick, { capture: true, signal });
  document.addEventListener("keydown", onkeydown, { capture: true, signal });
}
