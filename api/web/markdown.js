// The Markdown that agents write, as elements. Markup stays text, images are not loaded, and only web addresses link.

import { h } from "./dom.js";

const INLINE = /(`[^`\n]+`|\*\*[^*\n]+\*\*|(?<![\w*])\*[^*\s][^*\n]*\*(?![\w*])|\[[^[\]\n]+\]\([^\s()]+\))/;
const FENCE = /^\s*(```|~~~)/;
const ITEM = /^(\s*)(?:[-*+]|(\d+)[.)])\s+/;
const RULE = /^\s*([-*_])\1{2,}\s*$/;
const DEEPEST = 6;
const HEADING = /^#{1,6}\s+/;

export function inline(text) {
  return text.split(INLINE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("`")) return h("code", part.slice(1, -1));
    if (part.startsWith("**")) return h("strong", inline(part.slice(2, -2)));
    if (part.startsWith("*")) return h("em", inline(part.slice(1, -1)));
    const [label, address] = part.slice(1, -1).split("](");
    if (!/^https?:\/\//.test(address)) return h("span", { title: address }, inline(label));
    return h("a", { href: address, title: address, rel: "noreferrer", target: "_blank" }, inline(label));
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

// What is indented under an item belongs to it.
function list(lines, depth) {
  const [, indent, start] = lines[0].match(ITEM);
  const items = [];
  for (const line of lines) {
    if (line.match(ITEM)?.[1].length <= indent.length) items.push([line.replace(ITEM, "")]);
    else items.at(-1).push(line.replace(new RegExp(`^\\s{0,${indent.length + 2}}`), ""));
  }
  const item = (own) => h("li", markdown(own.join("\n"), depth + 1));
  return h(start ? "ol" : "ul", { start }, items.map(item));
}

export function markdown(text, depth = 0) {
  if (depth > DEEPEST) return [h("p.text", text)];
  const lines = text.split("\n");
  const blocks = [];
  let next = 0;
  const taken = (test) => {
    const from = next;
    while (next < lines.length && test(lines[next])) next++;
    return lines.slice(from, next);
  };
  const isPlain = (line) => line.trim() && ![FENCE, ITEM, HEADING, RULE, /^[|>]/].some((mark) => mark.test(line));
  while (next < lines.length) {
    const line = lines[next++];
    const withRest = (test) => [line, ...taken(test)];
    if (FENCE.test(line)) {
      blocks.push(h("pre", taken((each) => !FENCE.test(each)).join("\n")));
      next++;
    } else if (RULE.test(line)) blocks.push(h("hr"));
    else if (ITEM.test(line)) {
      const isNumbered = (each) => Boolean(each.match(ITEM)[2]);
      const goesOn = (each) => /^\s|^$/.test(each) || (ITEM.test(each) && isNumbered(each) === isNumbered(line));
      blocks.push(list(withRest(goesOn), depth));
    } else if (HEADING.test(line)) blocks.push(h("strong.text", inline(line.replace(HEADING, ""))));
    else if (line.startsWith("|")) blocks.push(table(withRest((each) => each.startsWith("|"))));
    else if (line.startsWith(">")) {
      const quoted = withRest((each) => each.startsWith(">")).map((each) => each.replace(/^> ?/, ""));
      blocks.push(h("blockquote.text", inline(quoted.join("\n"))));
    } else if (line.trim()) blocks.push(h("p.text", inline(withRest(isPlain).join("\n"))));
  }
  return blocks;
}
