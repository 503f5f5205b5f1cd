// The parts of the explorer that describe one state: its values, its invariants and its operations.

import { button, counted, field, form, h } from "./dom.js";

const MOST_OPEN = 12;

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

/** Forms for typed values. What has been typed, and whether a form is open, outlasts each step. */
export class Drafts {
  #texts = new Map();
  #opened = new Map();

  /** `submit` gets the text of each of the `inputs`, which are {name, title, type}, under its name. */
  form(summary, owner, inputs, submit, isOpen = false) {
    const textOf = (name) => this.#texts.get(`${owner} ${name}`) ?? "";
    const fields = inputs.map(({ name, title, type }) => {
      const key = `${owner} ${name}`;
      const oninput = (event) => this.#texts.set(key, event.target.value);
      const plain = { required: true, spellcheck: "false", autocapitalize: "off" };
      return field(
        title,
        h("input", { ...plain, placeholder: type, value: textOf(name), oninput, "data-key": key }),
      );
    });
    const send = () => submit(Object.fromEntries(inputs.map(({ name }) => [name, textOf(name)])));
    const onclick = (event) => this.#opened.set(owner, !event.target.parentElement.open);
    return h(
      "details.own",
      { open: this.#opened.get(owner) ?? isOpen },
      h("summary", { onclick }, summary),
      form(send, fields, h("button", { "data-key": `${owner} ` }, "Try it")),
    );
  }
}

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

/** Nothing is said of the calls that were not tried. */
function extent({ count, disabled, is_complete: isComplete }) {
  if (isComplete) return count ? `${count} enabled` : "none enabled";
  if (count) return `at least ${count} enabled`;
  const tried = disabled.reduce((sum, each) => sum + each.count, 0);
  return tried ? `${tried.toLocaleString("en")} tried and disabled, the rest not tried` : "not tried";
}

export function operationList(operations, take, drafts) {
  return operations.map((operation) => {
    const { name, title, count, disabled, remark, parameters } = operation;
    const calls = operation.enabled.map((step) => button(step.text, () => take(step), { class: "call" }));
    const unlisted = count - calls.length;
    const takeTyped = (typed) => take({ operation: name, arguments: typed, is_typed: true });
    const isUntried = !count && !disabled.length;
    return h(
      "section.operation",
      null,
      h("h4", null, title, h("small.muted", null, ` ${extent(operation)}`)),
      h(
        calls.length > MOST_OPEN ? "div.row.scroll" : "div.row",
        null,
        calls,
        unlisted > 0 && h("span.muted", null, `and ${unlisted} more`),
      ),
      disabled.map(disabledCalls),
      remark && h("p.muted.remark", null, `Note: ${remark}.`),
      operation.has_other_calls &&
        drafts.form("Other arguments", name, parameters, takeTyped, isUntried && !operation.is_complete),
    );
  });
}
