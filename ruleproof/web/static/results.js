// The page with the latest verdict on each claim.

import { Claims } from "./claims.js";
import { fill, h } from "./dom.js";
import { failureList } from "./explore.js";
import { Follower, latestOnly } from "./following.js";
import { call } from "./server.js";

export function resultsPage(context) {
  const [claims, unlisted] = [new Claims(), h("section")];
  const showUnlisted = latestOnly(
    () => call("saved"),
    ({ failures }) => {
      const listed = new Set(
        claims.rows.flatMap((row) => [row, ...(row.others ?? [])]).map((row) => row.failure),
      );
      fill(
        unlisted,
        failureList(
          failures.filter((each) => !listed.has(each.id)),
          "Other counterexamples",
        ),
      );
    },
  );
  const follower = new Follower(context, { review: () => claims.renew({}).then(showUnlisted) });
  const heading = h(
    "div.heading",
    null,
    h("div", null, h("h1", null, "Results"), claims.tally),
    follower.status,
  );
  fill(follower.page, h("div.page.wide", null, heading, claims.element, unlisted));
  return follower.begin();
}
