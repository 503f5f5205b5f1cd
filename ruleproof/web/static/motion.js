// Moves pieces from one drawing to the next. A piece that turns up where another of its kind has gone slides there.

const SAME_PLACE = 0.004;
const MOST_MOVING = 80;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Where each piece is, in widths of the drawing. */
export function places(drawn) {
  const frame = drawn?.svg.getBoundingClientRect();
  if (!frame?.width) return [];
  return drawn.pieces.map((piece) => {
    const box = piece.element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2 - frame.x, box.y + box.height / 2 - frame.y];
    return { ...piece, x: x / frame.width, y: y / frame.width };
  });
}

/** A shift in pixels, as the piece's own coordinates need it. */
export function shift(element, x, y) {
  const { a, b, c, d } = element.parentNode.getScreenCTM();
  const local = new DOMPoint(x, y).matrixTransform(new DOMMatrix([a, b, c, d, 0, 0]).inverse());
  return `${local.x}px ${local.y}px`;
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export function animate(before, drawn) {
  if (calm.matches || !before.length || !drawn) return;
  const gone = new Set(before);
  const arrivals = places(drawn).filter((piece) => {
    const same = before.find(
      (old) => gone.has(old) && old.kind === piece.kind && distance(old, piece) < SAME_PLACE,
    );
    return !gone.delete(same);
  });
  const { width } = drawn.svg.getBoundingClientRect();
  for (const piece of arrivals.length > MOST_MOVING ? [] : arrivals) {
    const kin = [...gone].filter((old) => old.kind === piece.kind);
    const [source] = kin.sort((a, b) => distance(a, piece) - distance(b, piece));
    const isTurned = before.some((old) => distance(old, piece) < SAME_PLACE);
    let frames = { scale: [isTurned ? "0 1" : "0.4", "1"], opacity: [isTurned ? 1 : 0, 1] };
    if (gone.delete(source)) {
      frames = {
        translate: [shift(piece.element, (source.x - piece.x) * width, (source.y - piece.y) * width), "0 0"],
      };
    }
    piece.element.animate(frames, { duration: 260, easing: "ease-out" });
  }
}
