// The address holds the whole view, as #/VIEW?project=...; a fragment reaches no server log.

// Every link carries these on.
const KEPT = ["project", "validAt", "knownAt"];
export const FRONT_PAGE = "memory";
export const NOW = { validAt: null, knownAt: null };

export function current() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || FRONT_PAGE, params: new URLSearchParams(query) };
}

export function href(view, values = {}) {
  const params = new URLSearchParams();
  const kept = Object.fromEntries(KEPT.map((name) => [name, current().params.get(name)]));
  for (const [name, value] of Object.entries({ ...kept, ...values })) {
    for (const each of [value].flat()) if (each) params.append(name, each);
  }
  return `#/${view}?${params}`;
}

export const refresh = () => dispatchEvent(new Event("hashchange"));

export function go(view, values) {
  const before = location.hash;
  location.hash = href(view, values);
  if (location.hash === before) refresh();
}

export function replace(view, values) {
  history.replaceState(null, "", href(view, values));
  dispatchEvent(new Event("addresschange"));
}

export const asOf = (params) => ({ validAt: params.get("validAt") || null, knownAt: params.get("knownAt") || null });
