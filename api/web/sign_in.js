// Keeps the session's key where only pages of this very port can read it, and goes on to the page that was asked for.

const { key, page } = document.documentElement.dataset;
localStorage.sessionKey = key;
// The address that this browser was last turned away from, unless the link names a view of its own.
const { hash, at } = JSON.parse(localStorage.turnedAway ?? "{}");
const isAwaited = page === "/" && hash && Date.now() - at < 10 * 60 * 1000 && !location.hash.startsWith("#/");
delete localStorage.turnedAway;
location.replace(page + (isAwaited ? hash : location.hash));
