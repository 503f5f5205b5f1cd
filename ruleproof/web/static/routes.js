// A route is a walk as the page keeps it: {start, steps, at}. It looks at the state after `at` of its steps.

const values = (step) => JSON.stringify(Object.values(step.arguments ?? {}));

/** A step that does not say where it leads goes any way. */
export const isSame = (a, b) =>
  Boolean(a?.operation) &&
  a.operation === b?.operation &&
  values(a) === values(b) &&
  (a.state === undefined || b.state === undefined || a.state === b.state);

export const isAlong = (route, other) =>
  route.start === other.start &&
  route.steps.length === other.steps.length &&
  route.steps.every((step, at) => isSame(step, other.steps[at]));

/** Goes on by these steps. The steps that lay ahead stay, if they begin with the same. */
export function extended(route, taken) {
  const { steps, at } = route;
  const isAhead = taken.every((step, count) => isSame(step, steps[at + count]));
  return { ...route, at: at + taken.length, steps: isAhead ? steps : [...steps.slice(0, at), ...taken] };
}

/** Without what only the page reads, so that a long walk fits in a request. */
export const asSent = (route) => ({
  ...route,
  steps: route.steps.map(({ text, changes, choice, raised, fails, ...step }) => step),
});
