// A box for an entity's name, which suggests the project's own.

import { ask } from "./api.js";
import { fill, h } from "./dom.js";

const NAMES =
  "query($project: String!, $prefix: String!) { entities(project: $project, prefix: $prefix, first: 20) { nodes { name } } }";

export function entityInput(project, attributes) {
  const names = h("datalist", { id: `${attributes.name}-names` });
  const oninput = async ({ target }) => {
    const prefix = target.value;
    const found = await ask(NAMES, { project, prefix }).catch(() => null); // The banner tells of a failure.
    const options = found?.entities.nodes.map(({ name }) => h("option", { value: name }));
    if (options && target.value === prefix) fill(names, options);
  };
  return [h("input", { ...attributes, list: names.id, autocomplete: "off", oninput }), names];
}
