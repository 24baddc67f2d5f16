// Keeps the session's key where only pages of this very port can read it, and goes on to the page that was asked for.

const { key, page } = document.documentElement.dataset;
localStorage.sessionKey = key;
location.replace(page + location.hash);
