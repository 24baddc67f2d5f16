// The banner for outages.

import { ask } from "./api.js";
import { advised, fill } from "./dom.js";

const POLL_MILLISECONDS = 3000;

async function trouble() {
  try {
    const { status } = await ask("{ status { graphUp starting problem } }");
    if (status.graphUp) return null;
    if (status.starting) return "The graph is starting. This page loads by itself when it is up.";
    return `The graph is down. New writes wait in the outbox, and search uses a smaller local index. ${status.problem ?? "This page recovers by itself."}`;
  } catch (error) {
    if (error.code === "UNAUTHENTICATED") return "This browser is no longer signed in. Run `everwhen open`.";
    return "The daemon does not answer. Run `everwhen up`; this page recovers by itself.";
  }
}

// Calls `onHealthy` after each good answer, with whether it ends an outage.
export async function watchHealth(banner, onHealthy) {
  let before = null;
  for (;;) {
    if (!document.hidden) {
      const now = await trouble();
      if (now !== before) fill(banner, now && advised(now)).hidden = !now;
      if (!now) onHealthy(before !== null);
      before = now;
    }
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
}
