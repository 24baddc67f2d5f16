import { asOf, go } from "../address.js";
import { ask } from "../api.js";
import { clip, count, empty, fill, form, h, select } from "../dom.js";
import { canvas, edge, node } from "../drawing.js";

const RUN =
  "query($query: String!, $parameters: JSON, $asOf: AsOf) { cypher(query: $query, parameters: $parameters, asOf: $asOf) { columns rows truncated } }";
const EXAMPLE = `MATCH path = (:Entity {project: $project})-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact)
WHERE f.valid_from <= $validAt < f.valid_to AND f.recorded_from <= $knownAt < f.recorded_to
RETURN path ORDER BY f.valid_from DESC LIMIT 25`;
const MOST_NODES = 150;

function* within(value) {
  if (value?._id) yield value;
  else if (value && typeof value === "object") for (const each of Object.values(value)) yield* within(each);
}

const nameOf = (each) => String(each.name ?? each.title ?? each.text ?? each._labels.join(" "));

function readable(value) {
  if (value === null || typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(readable).join(", ")}]`;
  if (Array.isArray(value._labels)) return `(${value._labels.join(" ")}: ${nameOf(value)})`;
  if (value._type) return `[${value._type}]`;
  if (value.nodes?.[0]?._labels && value.relationships?.length === value.nodes.length - 1) {
    const step = (link, index) => {
      const arrow = link._from === value.nodes[index]._id ? `-${readable(link)}→` : `←${readable(link)}-`;
      return ` ${arrow} ${readable(value.nodes[index + 1])}`;
    };
    return readable(value.nodes[0]) + value.relationships.map(step).join("");
  }
  const entries = Object.entries(value).map(([name, each]) => `${name}: ${readable(each)}`);
  return `{${entries.join(", ")}}`;
}

function elementsOf(rows) {
  const found = [...within(rows)];
  const all = [
    ...new Map(found.filter((each) => Array.isArray(each._labels)).map((each) => [each._id, each])).values(),
  ];
  const nodes = all.slice(0, MOST_NODES);
  const ids = new Set(nodes.map((each) => each._id));
  const box = (each) => node(each._id, nameOf(each), each._labels.includes("Entity") ? "" : "plain");
  const links = found.filter((each) => ids.has(each._from) && ids.has(each._to));
  return {
    capped: all.length > MOST_NODES,
    elements: [...nodes.map(box), ...links.map((each) => edge(`edge ${each._id}`, each._from, each._to, each._type))],
  };
}

function table({ columns, rows }) {
  const cell = (value) => h("td.text", clip(readable(value), 600));
  return h(
    ".scrolls",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map((name) => h("th", name)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) => h("tr", row.map(cell))),
      ),
    ),
  );
}

export async function cypher(page, { project, params, signal }) {
  const query = params.get("query");
  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form.requestSubmit();
  const editor = h(
    "textarea.code",
    { name: "query", rows: 5, spellcheck: "false", autofocus: true, "aria-label": "Cypher query", onkeydown },
    query ?? EXAMPLE,
  );
  const shape = select("as", params.get("as"), "graph, if it has nodes", ["TABLE"]);
  shape.setAttribute("aria-label", "Show as");
  const hint = h(
    "span.hint",
    "Read-only, over every project. $project, $validAt and $knownAt are bound. Ctrl-Enter runs it.",
  );
  const result = h(".stack");
  fill(
    page,
    h(
      ".stack",
      form("stack", (values) => go("cypher", values), editor, h(".row", h("button.primary", "Run"), shape, hint)),
      result,
    ),
  );
  if (!query) return;
  const answer = (await ask(RUN, { query, parameters: { project }, asOf: asOf(params) })).cypher;
  if (!answer.rows.length)
    return fill(result, empty("No rows. `CALL db.schema.visualization()` shows what there is to match."));
  const { elements, capped } = elementsOf(params.get("as") ? [] : answer.rows);
  const picture =
    elements.length > 0 &&
    h(".canvas", { role: "img", "aria-label": "The result as a graph. Choose table to read it." });
  const caps = [answer.truncated && "Capped at 1,000 rows.", capped && `The drawing is capped at ${MOST_NODES} nodes.`];
  fill(
    result,
    h("h2", count(answer.rows.length, "row")),
    caps.map((text) => text && h("p.notice", text)),
    picture || table(answer),
  );
  if (picture) canvas(picture, signal).draw(elements);
}
