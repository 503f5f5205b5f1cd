// The pages for looking inside a spec: the list of machines, one machine, and one counterexample.

import { Claims, MARKS, sourceListing } from "./claims.js";
import { counted, field, fill, h, select, settings } from "./dom.js";
import { picture } from "./drawing.js";
import { Follower, latestOnly } from "./following.js";
import { stateTable } from "./inspector.js";
import { call } from "./server.js";
import { Walker } from "./walker.js";

const muted = (tag, ...facts) => h(`${tag}.muted`, null, facts.filter(Boolean).join(" · "));
const link = (href, title, ...facts) =>
  h("li", null, h("a", { href }, h("b", null, title), muted("span", ...facts)));

export function failureList(failures, title) {
  const rows = failures.map((each) =>
    link(
      `#/failure/${each.id}`,
      [each.subject, each.claim].filter(Boolean).join(": "),
      each.steps > 0 && counted(each.steps, "step"),
      settings(each.constants),
      each.error,
    ),
  );
  return rows.length > 0 && [h("h2", null, title), h("ul.card.listing", null, rows)];
}

export function machinesPage(context) {
  const [machines, saved] = [h("div.machines"), h("section")];
  function renew({ entries }) {
    const rows = entries.map(({ id, title, file, constants, is_meant_to_fail: isMeant }) =>
      link(`#/explore/${id}`, title, file, settings(constants), isMeant && "meant to fail"),
    );
    fill(
      machines,
      rows.length ? h("ul.card.listing", null, rows) : muted("p", "The served specs have no Machine."),
    );
  }
  const review = latestOnly(
    () => call("saved"),
    ({ failures }) => fill(saved, failureList(failures, "Counterexamples")),
  );
  const follower = new Follower(context, { renew, review });
  fill(follower.page, h("div.page", null, h("h1", null, "Explore a machine"), machines, saved));
  return follower.begin();
}

/** A machine that has been renamed is the only one that its file has gained. */
function entryNow(id, entries, earlier) {
  const file = earlier.find((each) => each.id === id)?.file;
  const gained = entries.filter((each) => each.file === file && !earlier.some((old) => old.id === each.id));
  return entries.find((each) => each.id === id) ?? (gained.length === 1 ? gained[0] : null);
}

export function machinePage(context, id, wantedSize = "0") {
  const [heading, claims, walker] = [h("div.heading"), new Claims(), new Walker(context)];
  let [earlier, source] = [[], null];
  async function renew({ entries }) {
    const entry = entryNow(id, entries, earlier);
    [earlier, source] = [entry ? entries : earlier, null];
    if (!entry) throw new Error(`No machine is named ${id}.`);
    const size = Number(wantedSize) <= entry.at.length ? Number(wantedSize) : 0;
    if (entry.id !== id) history.replaceState(null, "", `#/explore/${(id = entry.id)}/${size}`);
    document.title = `${entry.title} · Ruleproof`;
    const sizes = [entry.constants, ...entry.at].map((constants, at) => [at, settings(constants)]);
    const resize = (chosen) => (location.hash = `#/explore/${id}/${chosen}`);
    fill(
      heading,
      h("div", null, h("h1", null, entry.title), muted("p", `${entry.file}::${entry.label}`)),
      sizes.length > 1 ? field("Constants", select(sizes, size, resize)) : muted("p", sizes[0][1]),
    );
    await walker.renew((source = { machine: id, size }));
  }
  const follower = new Follower(context, { renew, review: () => source && claims.renew(source) });
  const title = h(
    "div.heading",
    null,
    h("div", null, h("h2", null, "Claims"), claims.tally),
    follower.status,
  );
  fill(follower.page, h("div.page.wide", null, heading, walker.element, title, claims.element));
  return follower.begin();
}

function failureHeading(example) {
  const about = example.values.map(({ name, rows }) => `${name} = ${rows[0].value}`).join(", ");
  return [
    h("h1", null, example.subject),
    h("p", null, example.claim, example.about && [" for ", h("code.about", null, about)]),
    muted("p", example.place, settings(example.constants), example.is_meant && "it is meant to be refuted"),
    h(`p.summary.${example.standing}`, null, `${MARKS[example.standing]} `, example.error),
  ];
}

function failureDetails({ about, values, source, error }) {
  const cards = (about ? [] : values).map(({ name, rows, drawing }) =>
    h("section.card", null, h("h3", null, name), drawing && picture(drawing), stateTable(rows)),
  );
  return [
    cards.length > 0 && [h("h2", null, "The arguments"), h("div.values", null, cards)],
    source && [h("h2", null, "The claim"), h("div.card", null, sourceListing(source, [error]))],
  ];
}

export function failurePage(context, id) {
  const [heading, details] = [h("div", null, muted("p", "Replaying the counterexample…")), h("section")];
  const walker = new Walker(context);
  let shown;
  async function renew(isSaved) {
    const example = await call("failure", { failure: id });
    if (!isSaved && JSON.stringify(example) === shown) return;
    shown = JSON.stringify(example);
    document.title = `${example.subject} · Ruleproof`;
    fill(heading, failureHeading(example));
    fill(details, failureDetails(example));
    if (example.machine) await walker.renew({ failure: id }, example);
    else walker.element.hidden = true;
  }
  // A verification may have put another counterexample to the same claim in this one's place.
  const review = ({ isSaved }) => isSaved || renew(false);
  const follower = new Follower(context, { renew: () => renew(true), review });
  fill(follower.page, h("div.page.wide", null, heading, walker.element, details));
  return follower.begin();
}
