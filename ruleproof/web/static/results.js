// The latest verification results, and the button that verifies again.

import { button, complain, fill, h, settings } from "./dom.js";
import { failureList } from "./explore.js";
import { call } from "./server.js";

const MARKS = { passed: "✓", failed: "✗", short: "?" };
const ORDER = ["failed", "short", "passed"];
const POLL = 1000;

const verdictOf = (row) => (row.is_meant && row.verdict === "refuted" ? "refuted as meant" : row.verdict);

function item(row, opened) {
  const key = JSON.stringify([row.file, row.subject, row.kind, row.claim, row.constants]);
  const verdict = h("span.verdict", { class: row.standing }, `${MARKS[row.standing]} ${verdictOf(row)}`);
  const facts = [
    settings(row.constants),
    `${row.file}:${row.line}`,
    row.is_stale && "the spec has changed since",
  ];
  const place = h("small.muted", null, facts.filter(Boolean).join(" · "));
  const title = h(
    "span.title",
    null,
    h("b", null, row.subject),
    row.claim !== row.subject && ` ${row.claim}`,
    place,
  );
  const walk = row.failure && h("a.button", { href: `#/failure/${row.failure}` }, "Open the counterexample");
  const when = new Date(row.time * 1000).toLocaleString();
  const how = `${row.kind}, by ${row.engine}, in ${Number(row.seconds).toFixed(1)} s, on ${when}\n${row.details}`;
  const ontoggle = (event) => opened.set(key, event.target.open);
  const attributes = {
    open: opened.get(key) ?? (row.standing === "failed" || /^warning: /m.test(row.details)),
    ontoggle,
    class: row.is_stale && "stale",
  };
  return h(
    "details.result",
    attributes,
    h("summary", { "data-key": key }, verdict, title),
    h("pre", null, how),
    walk,
  );
}

function headline({ rows, is_verifying, run }) {
  if (is_verifying)
    return `Verifying… ${run.total ? `${run.done} of ${run.total} done; now ${run.running.join(", ")}` : ""}`;
  const counts = new Map();
  for (const row of rows) counts.set(verdictOf(row), (counts.get(verdictOf(row)) ?? 0) + 1);
  const tally = [...counts].map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  const stale = rows.filter((row) => row.is_stale).length;
  if (!rows.length) return "Nothing has been verified yet.";
  return stale ? `${tally}. The spec has changed since ${stale} of them.` : tally;
}

export async function resultsPage({ main, signal }) {
  const [controls, list, failures] = [h("div"), h("div"), h("section")];
  const summary = h("p", { role: "status" }, "Reading…");
  const lead = h("p.muted", null, "The latest verdict on each claim, from the command line or from here.");
  const heading = h("div.heading", null, h("div", null, h("h1", null, "Results"), lead), controls);
  fill(main, h("div.page", null, heading, summary, list, failures));
  const opened = new Map();
  let [timer, shown] = [0, ""];
  const verify = (stop) => call("verify", { stop }).then(refresh).catch(complain);

  async function refresh() {
    const news = await call("results");
    const { rows, is_verifying: isVerifying } = news;
    clearTimeout(timer);
    if (signal.aborted) return;
    if (isVerifying) timer = setTimeout(() => refresh().catch(complain), POLL);
    fill(summary, headline(news), news.run.error && h("span.summary.failed", null, ` ✗ ${news.run.error}`));
    const state = JSON.stringify([rows, isVerifying, news.failures]);
    if (state === shown) return;
    shown = state;
    const attributes = { class: "primary", "data-key": "verify" };
    fill(
      controls,
      news.can_verify && button(isVerifying ? "Stop" : "Verify now", () => verify(isVerifying), attributes),
    );
    rows.sort((a, b) => ORDER.indexOf(a.standing) - ORDER.indexOf(b.standing));
    fill(
      list,
      rows.length > 0 &&
        h(
          "div.card.results",
          null,
          rows.map((row) => item(row, opened)),
        ),
    );
    fill(failures, failureList(news.failures));
  }
  await refresh();
}
