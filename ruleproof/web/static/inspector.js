// The parts of the explorer that describe one state: its values, its invariants and its operations.

import { button, counted, field, form, h } from "./dom.js";

const MOST_OPEN = 40;

function change(row) {
  if (row.added) {
    return [
      row.added.map((each) => h("ins", null, `+ ${each}`)),
      row.removed.map((each) => h("del", null, `− ${each}`)),
    ];
  }
  return row.was !== undefined && h("span.was", null, "was ", h("del", null, row.was));
}

/** In a long table, what has changed comes first. */
export function stateTable(rows) {
  const isChanged = (row) => row.was !== undefined;
  const ordered =
    rows.length > 12 ? [...rows.filter(isChanged), ...rows.filter((row) => !isChanged(row))] : rows;
  const lines = ordered.map((row) =>
    h(
      isChanged(row) ? "tr.changed" : "tr",
      null,
      h("th", { scope: "row" }, row.path),
      h("td", null, h("code", null, row.value), h("div.change", null, change(row))),
    ),
  );
  return h("div.scroll", { tabindex: 0 }, h("table.state", null, h("tbody", null, lines)));
}

export function claimList(claims) {
  const items = claims.map(({ kind, text, value, detail }) => {
    const isBroken = value === null || (kind === "invariant" && !value);
    const mark = isBroken ? "✗ " : kind === "invariant" ? "✓ " : "";
    const style = isBroken ? "failed" : kind === "invariant" ? "passed" : "plain";
    const verdict = h(`span.verdict.${style}`, null, mark, value === null ? "fails" : String(value));
    const label = ["goal", "measure"].includes(kind) && h("span.muted", null, `${kind} `);
    return h(
      "li",
      null,
      verdict,
      h("span", null, label, text, detail && h("small.muted", null, ` ${detail}`)),
    );
  });
  return items.length ? h("ul.claims", null, items) : h("p.muted", null, "This machine has no invariant.");
}

function ownCall(operation, take) {
  const inputs = Object.entries(operation.parameters).map(([name, type]) => [
    name,
    h("input", { placeholder: type, required: true, spellcheck: "false", autocapitalize: "off" }),
  ]);
  const submit = () =>
    take({
      operation: operation.name,
      arguments: Object.fromEntries(inputs.map(([name, input]) => [name, input.value])),
    });
  const body = form(
    submit,
    inputs.map(([name, input]) => field(name, input)),
    h("button", null, "Try it"),
  );
  return inputs.length > 0 && h("details.own", null, h("summary", null, "Other arguments"), body);
}

const isAbridged = ({ count, calls }) => count > calls.length;

function disabledCalls({ rule, count, calls }) {
  const why = [
    h("b", null, count === 1 ? calls[0].text : counted(count, "call")),
    " disabled: requires ",
    h("q", null, rule),
  ];
  if (count === 1) return h("p.disabled", null, why);
  const rest = count > calls.length && ` and ${count - calls.length} more`;
  return h(
    "details.disabled",
    { open: count <= 6 },
    h("summary", null, why),
    h(
      "p",
      null,
      calls.map((each) => h("code", null, each.text)),
      rest,
    ),
  );
}

export function operationList(operations, take) {
  return operations.map((operation) => {
    const calls = operation.enabled.map((step) => button(step.text, () => take(step), { class: "call" }));
    const unlisted = operation.count - calls.length;
    return h(
      "section.operation",
      null,
      h(
        "h4",
        null,
        operation.title ?? operation.name,
        h("small.muted", null, operation.count ? ` ${operation.count} enabled` : " none enabled"),
      ),
      h(
        calls.length > MOST_OPEN ? "div.row.scroll" : "div.row",
        null,
        calls,
        unlisted > 0 && h("span.muted", null, `and ${unlisted} more`),
      ),
      operation.disabled.map(disabledCalls),
      operation.remark && h("p.muted", null, `Note: ${operation.remark}.`),
      (operation.remark || unlisted > 0 || operation.disabled.some(isAbridged)) && ownCall(operation, take),
    );
  });
}
