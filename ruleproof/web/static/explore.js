// The pages for looking inside a spec: the list of machines, one machine, and one counterexample.

import { counted, field, fill, h, select, settings } from "./dom.js";
import { picture } from "./drawing.js";
import { stateTable } from "./inspector.js";
import { call } from "./server.js";
import { Walker } from "./walker.js";

export function failureList(failures) {
  const rows = failures.map((each) => {
    const facts = [each.steps > 0 && counted(each.steps, "step"), settings(each.constants), each.error];
    const title = h("b", null, [each.title ?? each.subject, each.claim].filter(Boolean).join(": "));
    return h(
      "li",
      null,
      h(
        "a",
        { href: `#/failure/${each.id}` },
        title,
        h("span.muted", null, facts.filter(Boolean).join(" · ")),
      ),
    );
  });
  return rows.length > 0 && [h("h2", null, "Counterexamples"), h("ul.card.listing", null, rows)];
}

export async function machinesPage({ main, overview }) {
  const rows = overview.entries.map((each) => {
    const facts = [each.file, settings(each.constants), each.is_meant_to_fail && "meant to fail"].filter(
      Boolean,
    );
    return h(
      "li",
      null,
      h(
        "a",
        { href: `#/explore/${each.id}` },
        h("b", null, each.title),
        h("span.muted", null, facts.join(" · ")),
      ),
    );
  });
  const failures = h("section");
  const list = rows.length
    ? h("ul.card.listing", null, rows)
    : h("p.muted", null, "The served specs have no Machine.");
  fill(main, h("div.page", null, h("h1", null, "Explore a machine"), list, failures));
  fill(failures, failureList((await call("saved")).failures));
}

export async function machinePage(context, id, size = "0") {
  const entry = context.overview.entries.find((each) => each.id === id);
  if (!entry) throw new Error(`No machine is named ${id}.`);
  document.title = `${entry.title} · Ruleproof`;
  const sizes = [entry.constants, ...entry.at].map((constants, at) => [String(at), settings(constants)]);
  const resize = (chosen) => (location.hash = `#/explore/${id}/${chosen}`);
  const constants =
    sizes.length > 1 ? field("Constants", select(sizes, size, resize)) : h("p.muted", null, sizes[0][1]);
  const walker = new Walker(context, { machine: id, size: Number(size) });
  const title = h(
    "div",
    null,
    h("h1", null, entry.title),
    h("p.muted", null, `${entry.file}::${entry.name}`),
  );
  fill(context.main, h("div.page.wide", null, h("div.heading", null, title, constants), walker.element));
  await walker.begin();
}

export async function failurePage(context, id) {
  fill(context.main, h("p.page.muted", null, "Replaying the counterexample…"));
  const example = await call("failure", { failure: id });
  const walker = example.machine && new Walker(context, { failure: id }, example);
  const facts = [example.place, settings(example.constants), example.is_meant && "it is meant to be refuted"];
  const values = example.values.map(({ name, rows, drawing }) =>
    h("section.card", null, h("h3", null, name), drawing && picture(drawing), stateTable(rows)),
  );
  const heading = [
    h("h1", null, example.title ?? example.subject),
    h("p", null, example.claim),
    h("p.muted", null, facts.filter(Boolean).join(" · ")),
    h(
      `p.summary.${example.still_fails ? "failed" : "passed"}`,
      null,
      example.still_fails ? "✗ " : "✓ ",
      example.error,
    ),
  ];
  const argumentsPart = values.length > 0 && [h("h2", null, "The arguments"), h("div.values", null, values)];
  fill(context.main, h("div.page.wide", null, heading, walker?.element, argumentsPart));
  if (walker) await walker.begin();
}
