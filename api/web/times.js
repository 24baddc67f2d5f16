// Times stay the API's strings: they hold microseconds, which a Date would lose, and the home's zone.

export const day = (time) => time.slice(0, 10);
export const minute = (time) => time.slice(0, 16).replace("T", " ");
export const second = (time) => time.slice(0, 19).replace("T", " ");
export const dayAfter = (date) => day(new Date(Date.parse(date) + 24 * 3600 * 1000).toISOString());
export const period = (from, to, show = day) =>
  !to ? `since ${show(from)}` : show(from) === show(to) ? `on ${show(from)}` : `${show(from)} to ${show(to)}`;

export function micros(time) {
  const fraction = time.match(/\.(\d+)/)?.[1] ?? "";
  return Date.parse(time.replace(/\.\d+/, "")) * 1000 + Number(fraction.padEnd(6, "0").slice(0, 6));
}

export const distinct = (times) => [...new Set(times.filter(Boolean))].sort((a, b) => micros(a) - micros(b));
