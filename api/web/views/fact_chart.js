// Each version as a rectangle: when it was true across, when it was believed upwards.
// The axes step from one change to the next, since changes can be years or milliseconds apart.

import { href } from "../address.js";
import { clip, svg } from "../dom.js";
import { plainly } from "../records.js";
import { day, distinct, minute, period, second } from "../times.js";

const [WIDTH, LEFT, TOP, BOTTOM, ROW] = [820, 140, 26, 46, 54];

export function chart(versions, chosenId) {
  const across = distinct(versions.flatMap((each) => [each.validFrom, each.validTo]));
  const upwards = distinct(versions.flatMap((each) => [each.recordedFrom, each.recordedTo]));
  const column = (WIDTH - LEFT) / across.length;
  const row = Math.max(20, Math.min(ROW, 400 / upwards.length));
  const floor = TOP + row * upwards.length;
  const x = (time) => LEFT + column * (time ? across.indexOf(time) : across.length);
  const y = (time) => floor - row * (time ? upwards.indexOf(time) : upwards.length);

  const block = (version) => {
    const [left, top] = [x(version.validFrom), y(version.recordedTo)];
    const [width, height] = [x(version.validTo) - left, y(version.recordedFrom) - top];
    const name = (version.negated ? "not " : "") + (version.object?.name ?? version.value ?? plainly(version.text));
    const told = `${version.text}: true ${period(version.validFrom, version.validTo)}, known ${period(version.recordedFrom, version.recordedTo, second)}`;
    return svg(
      "a",
      { href: href("fact", { id: version.id }), class: version.id === chosenId ? "version chosen" : "version" },
      svg("title", told),
      svg("rect", { x: left + 1, y: top + 1, width: Math.max(width - 2, 1), height: Math.max(height - 2, 1), rx: 4 }),
      width > 40 &&
        svg(
          "text",
          { x: left + width / 2, y: top + height / 2 + 4, "text-anchor": "middle" },
          clip(name, Math.floor(width / 8)),
        ),
    );
  };
  const label = new Set(across.map(day)).size < across.length ? minute : day;
  const every = Math.ceil((label === day ? 90 : 130) / column);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${floor + BOTTOM}`,
      class: "chart",
      role: "group",
      "aria-label": "Versions on both time axes",
    },
    svg("path", { d: `M${LEFT} ${TOP - 8}V${floor}H${WIDTH}` }),
    versions.map(block),
    across.map(
      (time, index) =>
        index % every === 0 && svg("text", { x: x(time), y: floor + 17, "text-anchor": "middle" }, label(time)),
    ),
    upwards.map((time) => svg("text", { x: LEFT - 8, y: y(time), "text-anchor": "end" }, second(time))),
    svg("text", { x: LEFT - 8, y: TOP - 8, "text-anchor": "end", class: "axis" }, "Known at ↑"),
    svg("text", { x: WIDTH, y: floor + 36, "text-anchor": "end", class: "axis" }, "True at →"),
  );
}
