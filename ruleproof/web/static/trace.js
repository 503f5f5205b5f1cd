// The steps of a walk, each with what it changed and what it returned.

import { h } from "./dom.js";

function effects({ changes, returned, raised, choice }) {
  const lines = [
    ...(changes?.length === 0 && returned === undefined && !raised ? ["no change"] : (changes ?? [])),
    choice && `chooses ${choice}`,
    returned !== undefined && `returns ${returned}`,
    raised && `raises ${raised}`,
  ];
  return lines.filter(Boolean).map((line) => h("span.effect", null, line));
}

/**
 * Only the first `replayed` steps can still be taken. `failing` is the number of the step at which a
 * counterexample fails, and `loop` that after which its cycle starts. Each may be null.
 */
export function traceItems({ steps, at }, { replayed, failing, loop }, goTo) {
  return [{ text: "the start" }, ...steps].map((step, number) => {
    const isLost = number > replayed;
    const fails = !isLost && (step.fails || number === failing);
    const kinds = [isLost && "lost", fails && "failing", loop !== null && number > loop && "looping"];
    const attributes = { type: "button", "data-key": number, disabled: isLost, onclick: () => goTo(number) };
    const mark =
      fails && h("span.verdict.failed", null, loop === null ? "✗ fails here" : `✗ back to ${loop}`);
    const body = h(
      "span.step",
      null,
      h("span", null, h("b", null, step.text), " ", mark),
      !isLost && effects(step),
    );
    const item = h(
      "li",
      { "aria-current": number === at && "step", class: kinds.filter(Boolean).join(" ") },
      h("button", attributes, h("small", null, number), body),
    );
    return [item, number === loop && h("li.loop", null, "↻ from here on, for ever")];
  });
}
