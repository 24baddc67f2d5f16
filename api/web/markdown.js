// The Markdown that agents write, as elements. Markup stays text, images are not loaded, and only web addresses link.

import { h } from "./dom.js";

const INLINE = /(`[^`\n]+`|\*\*[^*\n]+\*\*|(?<![\w*])\*[^*\s][^*\n]*\*(?![\w*])|\[[^[\]\n]+\]\(https?:\/\/[^\s()]+\))/;
const FENCE = /^\s*(```|~~~)/;
const ITEM = /^\s*(?:[-*+]|(\d+)[.)])\s+/;
const HEADING = /^#{1,6}\s+/;

export function inline(text) {
  return text.split(INLINE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("`")) return h("code", part.slice(1, -1));
    if (part.startsWith("**")) return h("strong", inline(part.slice(2, -2)));
    if (part.startsWith("*")) return h("em", inline(part.slice(1, -1)));
    const [label, address] = part.slice(1, -1).split("](");
    return h("a", { href: address, title: address, rel: "noreferrer", target: "_blank" }, label);
  });
}

function table(rows) {
  const cells = (row, tag) =>
    row
      .trim()
      .replace(/^\||\|$/g, "")
      .split("|")
      .map((cell) => h(tag, inline(cell.trim())));
  const filled = rows.filter((row) => !/^[\s|:-]+$/.test(row));
  const lines = filled.map((row, index) => h("tr", cells(row, index ? "td" : "th")));
  return h(".scrolls", h("table", lines));
}

export function markdown(text) {
  const lines = text.split("\n");
  const blocks = [];
  let next = 0;
  const taken = (test) => {
    const from = next;
    while (next < lines.length && test(lines[next])) next++;
    return lines.slice(from, next);
  };
  const isPlain = (line) => line.trim() && ![FENCE, ITEM, HEADING, /^[|>]/].some((mark) => mark.test(line));
  while (next < lines.length) {
    const line = lines[next++];
    const withRest = (test) => [line, ...taken(test)];
    if (FENCE.test(line)) {
      blocks.push(h("pre", taken((each) => !FENCE.test(each)).join("\n")));
      next++;
    } else if (ITEM.test(line)) {
      const start = line.match(ITEM)[1];
      const items = withRest((each) => ITEM.test(each)).map((each) => h("li.text", inline(each.replace(ITEM, ""))));
      blocks.push(h(start ? "ol" : "ul", { start }, items));
    } else if (HEADING.test(line)) blocks.push(h("strong.text", inline(line.replace(HEADING, ""))));
    else if (line.startsWith("|")) blocks.push(table(withRest((each) => each.startsWith("|"))));
    else if (line.startsWith(">")) {
      const quoted = withRest((each) => each.startsWith(">")).map((each) => each.replace(/^> ?/, ""));
      blocks.push(h("blockquote.text", inline(quoted.join("\n"))));
    } else if (line.trim()) blocks.push(h("p.text", inline(withRest(isPlain).join("\n"))));
  }
  return blocks;
}
