// A frame in which a drawing is zoomed by buttons or by Ctrl and the wheel, and moved by scrolling or dragging.

import { button, h } from "./dom.js";

const [FACTOR, LARGEST, LEAST_DRAG] = [1.3, 3, 5];
const LEGIBLE = 0.75;

export class Zoom {
  constructor() {
    this.scale = null;
    const listeners = {
      onwheel: (event) => this.#wheel(event),
      onpointerdown: () => (this.dragged = 0),
      onpointermove: (event) => this.#drag(event),
    };
    this.frame = h("div.graph", listeners);
    this.frame.addEventListener("click", (event) => this.#swallow(event), { capture: true });
    this.buttons = [
      button("−", () => this.#zoom(this.shown / FACTOR), { "aria-label": "Zoom out" }),
      button("+", () => this.#zoom(this.shown * FACTOR), { "aria-label": "Zoom in" }),
      button("Fit", () => this.#zoom(this.#fitting)),
    ];
  }

  /** Until somebody zooms, the drawing is as nearly whole as leaves it legible. `center` is kept in view. */
  show(svg, size, center) {
    Object.assign(this, { svg, size });
    this.#apply(this.scale ?? Math.max(LEGIBLE, Math.min(1, this.#fitting)), center);
  }

  get #fitting() {
    const { clientWidth, clientHeight } = this.frame;
    return Math.min(LARGEST / 2, (clientWidth - 2) / this.size[0], (clientHeight - 2) / this.size[1]);
  }

  get #middle() {
    const { left, top } = this.frame.getBoundingClientRect();
    return [left + this.frame.clientWidth / 2, top + this.frame.clientHeight / 2];
  }

  /** Scrolls so that this point of the drawing is at that of the screen. */
  #apply(scale, [x, y], [screenX, screenY] = this.#middle) {
    this.shown = scale;
    Object.assign(this.svg.style, {
      width: `${this.size[0] * scale}px`,
      height: `${this.size[1] * scale}px`,
    });
    const { left, top } = this.svg.getBoundingClientRect();
    this.frame.scrollBy(left + x * scale - screenX, top + y * scale - screenY);
  }

  #zoom(wanted, [x, y] = this.#middle) {
    if (!this.svg) return;
    const { left, top } = this.svg.getBoundingClientRect();
    this.scale = Math.min(LARGEST, Math.max(wanted, Math.min(LEGIBLE / 2, this.#fitting)));
    this.#apply(this.scale, [(x - left) / this.shown, (y - top) / this.shown], [x, y]);
  }

  /** A pinch on a touchpad comes as the wheel with Ctrl too. */
  #wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#zoom(this.shown * FACTOR ** -Math.max(-1, Math.min(1, event.deltaY / 50)), [
      event.clientX,
      event.clientY,
    ]);
  }

  #drag(event) {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    this.dragged += Math.hypot(event.movementX, event.movementY);
    if (this.dragged > LEAST_DRAG) this.frame.scrollBy(-event.movementX, -event.movementY);
  }

  /** The click that ends a drag chooses nothing. */
  #swallow(event) {
    if (this.dragged > LEAST_DRAG) event.stopPropagation();
    this.dragged = 0;
  }
}
