// A spec's claims, each with its verdict, beside the definition that makes it.

import { counted, fill, h, settings } from "./dom.js";
import { latestOnly } from "./following.js";
import { call } from "./server.js";

export const MARKS = { failed: "✗", short: "?", passed: "✓", undecided: "·" };

const verdictOf = (row) =>
  row.is_meant && row.verdict === "refuted" ? "refuted as meant" : (row.verdict ?? "not decided");
const titleOf = (row) => [h("b", null, row.subject), row.claim !== row.subject && ` ${row.claim}`];
const urgency = (rows) => Math.min(...rows.map((row) => Object.keys(MARKS).indexOf(row.standing)));

/** The lines that one of the `texts` names, as in "jugs.py:12", are marked. */
export function sourceListing({ file, first, last, lines }, texts) {
  const indent = Math.min(...lines.filter(Boolean).map((line) => line.search(/\S/)));
  const items = lines.map((line, at) => {
    const isNamed = texts.some((text) => text.includes(`(${file}:${first + at})`));
    return h(isNamed ? "mark" : "span", { "data-line": first + at }, line.slice(indent), "\n");
  });
  const rest = last - first + 1 - lines.length;
  return h(
    "figure.source",
    null,
    h("figcaption.muted", null, `${file}:${first}`),
    h("pre", { tabindex: 0 }, items, rest > 0 && h("span.muted", null, `and ${counted(rest, "more line")}`)),
  );
}

function others({ others: rows }) {
  const item = (row) => {
    const link = row.failure && h("a", { href: `#/failure/${row.failure}` }, "Open this run");
    const facts = [row.kind === "stateful" && "in a random run", settings(row.constants)].filter(Boolean);
    return h("li", null, titleOf(row), " ", h("small.muted", null, facts.join(" · ")), " ", link);
  };
  const list = (words, some) => some.length > 0 && [h("p.muted", null, words), h("ul", null, some.map(item))];
  const isOpen = (row) => row.verdict === "unknown";
  return h(
    "div.others",
    null,
    list(
      "The same fault gives the same verdict on",
      rows.filter((row) => !isOpen(row)),
    ),
    list("It leaves undecided", rows.filter(isOpen)),
  );
}

/** An indented line is part of a table, which a narrow screen must not wrap. */
const detail = (line) => h(line.startsWith(" ") ? "span.tabular" : "span", null, line, "\n");

function result(row, opened) {
  const key = JSON.stringify([row.file, row.subject, row.kind, row.claim, row.constants, row.verdict]);
  const isPartial = row.standing === "passed" && ["bounded", "tested"].includes(row.verdict);
  const [style, mark] = isPartial ? ["plain", "~"] : [row.standing, MARKS[row.standing]];
  const verdict = h("span.verdict", { class: style }, `${mark} ${verdictOf(row)}`);
  const facts = [settings(row.constants), row.is_stale && "the spec has changed since"].filter(Boolean);
  const title = h("span.title", null, titleOf(row), h("small.muted", null, facts.join(" · ")));
  if (!row.verdict) return h("div.result", null, h("div.headline", null, verdict, title));
  const when = new Date(row.time * 1000).toLocaleString();
  const attributes = {
    open:
      opened.get(key) ??
      (row.standing !== "passed" || row.has_failed_check || /^warning: /m.test(row.details)),
    ontoggle: (event) => opened.set(key, event.target.open),
    class: row.is_stale && "stale",
  };
  return h(
    "details.result",
    attributes,
    h("summary.headline", { "data-key": key }, verdict, title),
    row.details && h("pre", { tabindex: 0 }, row.details.trimEnd().split("\n").map(detail)),
    row.failure && h("a.button", { href: `#/failure/${row.failure}` }, "Open the counterexample"),
    others(row),
    h(
      "p.muted.how",
      null,
      `${row.kind}, by ${row.engine}, in ${Number(row.seconds).toFixed(1)} s, on ${when}`,
    ),
  );
}

function tally(rows) {
  if (!rows.some((row) => row.verdict)) return "Nothing has been verified yet.";
  const ordered = rows.toSorted((a, b) => urgency([a]) - urgency([b]));
  const counts = [...Map.groupBy(ordered, verdictOf)].map(([verdict, some]) => `${some.length} ${verdict}`);
  const stale = rows.filter((row) => row.is_stale).length;
  return counts.join(", ") + (stale ? `. The spec has changed since ${stale} of them.` : "");
}

export class Claims {
  constructor() {
    Object.assign(this, { opened: new Map(), rows: [] });
    this.tally = h("p.tally", null, "Reading…");
    this.element = h("div.definitions");
    /** It takes the machine whose claims are wanted. Without one, all are. */
    this.renew = latestOnly(
      (source) => call("results", source),
      ({ definitions }) => this.#show(definitions),
    );
  }

  #show(definitions) {
    const text = JSON.stringify(definitions);
    if (text === this.shown) return;
    this.shown = text;
    definitions.sort((a, b) => urgency(a.rows) - urgency(b.rows));
    this.rows = definitions.flatMap((each) => each.rows);
    const cards = definitions.map(({ source, rows }) => {
      const texts = rows.filter((row) => row.verdict && !row.is_stale).map((row) => row.details);
      const verdicts = h(
        "div",
        null,
        rows.map((row) => result(row, this.opened)),
      );
      return h("section.card.definition", null, sourceListing(source, texts), verdicts);
    });
    fill(this.element, cards);
    fill(this.tally, tally(this.rows));
  }
}
