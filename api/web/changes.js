// Sending a change, and saying so when it is stored but cannot be shown yet.

import { refresh } from "./address.js";
import { ask } from "./api.js";
import { fill } from "./dom.js";

const QUEUED = "Queued. The change is stored, and takes effect when the graph is back.";
const news = document.querySelector("#news");

// The mutation must ask for its receipt's `state`. `then` is given the receipt of a change that has taken effect.
export async function change(mutation, variables, then = refresh) {
  const [receipt] = Object.values(await ask(mutation, variables));
  fill(news, QUEUED).hidden = receipt.state !== "QUEUED";
  if (news.hidden) then(receipt);
}

export const isQueued = () => !news.hidden;
export const clearNews = () => (news.hidden = true);
