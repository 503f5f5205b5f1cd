// The latest verification results, and the button that verifies again.

import { button, complain, fill, h, settings } from "./dom.js";
import { failureList } from "./explore.js";
import { call } from "./server.js";

const MARKS = { passed: "✓", failed: "✗", short: "?" };
const ORDER = ["failed", "short", "passed", undefined];
const POLL = 700;

const verdictOf = (row) => (row.is_meant && row.verdict === "refuted" ? "refuted as meant" : (row.verdict ?? "not checked"));

function item(row, opened, saved) {
  const key = JSON.stringify([row.file, row.subject, row.kind, row.claim, row.constants]);
  const verdict = h(`span.verdict.${row.standing ?? "plain"}`, null, `${MARKS[row.standing] ?? "·"} ${verdictOf(row)}`);
  const place = h("small.muted", null, [settings(row.constants), `${row.file}:${row.line}`].filter(Boolean).join(" · "));
  const title = h("span.title", null, h("b", null, row.subject), row.claim !== row.subject && ` ${row.claim}`, place);
  const walk = saved.has(row.failure) && h("a.button", { href: `#/failure/${row.failure}` }, "Open the counterexample");
  const how = row.verdict ? `${row.kind}, by ${row.engine}, in ${row.seconds.toFixed(1)} s\n${row.details}` : row.kind;
  const ontoggle = (event) => opened.set(key, event.target.open);
  const attributes = { open: opened.get(key) ?? row.standing === "failed", ontoggle };
  return h("details.result", attributes, h("summary", { "data-key": key }, verdict, title), h("pre", null, how), walk);
}

function headline({ rows, is_running, is_fresh, progress }) {
  const counts = new Map();
  for (const row of rows) counts.set(verdictOf(row), (counts.get(verdictOf(row)) ?? 0) + 1);
  const tally = [...counts].map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  if (!is_running) return tally || "There are no results.";
  const work = progress ? `${progress.done} of ${progress.total} done; now ${progress.running.join(", ")}` : "";
  return [is_fresh ? "Verifying…" : "Reading the cache…", work, tally].filter(Boolean).join(" ");
}

export async function resultsPage({ main, signal }) {
  const [controls, summary, list, failures] = [h("div"), h("p", { role: "status" }), h("div"), h("section")];
  const lead = h("p.muted", null, "Verdicts on the specs as they are now, from the cache or from a run started here.");
  fill(main, h("div.page", null, h("div.heading", null, h("div", null, h("h1", null, "Results"), lead), controls), summary, list, failures));
  const opened = new Map();
  let [timer, shown] = [0, ""];
  const verify = (stop) => call("verify", { stop }).then(() => refresh(false)).catch(complain);

  async function refresh(isNew) {
    const run = await call("results", { is_new: isNew });
    clearTimeout(timer);
    if (signal.aborted) return;
    if (run.is_running) timer = setTimeout(() => refresh(false).catch(complain), POLL);
    const isVerifying = run.is_running && run.is_fresh;
    fill(summary, headline(run), run.error && h("span.summary.failed", null, ` ✗ ${run.error}`));
    const state = JSON.stringify([run.rows.length, isVerifying, run.failures]);
    if (state === shown) return;
    shown = state;
    fill(controls, run.can_verify && button(isVerifying ? "Stop" : "Verify now", () => verify(isVerifying), { class: "primary", "data-key": "verify" }));
    const rows = run.rows.toSorted((a, b) => ORDER.indexOf(a.standing) - ORDER.indexOf(b.standing));
    const saved = new Set(run.failures.map((each) => each.id));
    fill(list, rows.length > 0 && h("div.card.results", null, rows.map((row) => item(row, opened, saved))));
    fill(failures, failureList(run.failures));
  }
  await refresh(true);
}
