// Elements are only ever built here, from text nodes, so stored text cannot become markup.

export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  return build(element, children);
}

export const svg = (tag, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), children);

function build(element, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const field = (label, control) => h("label.field", h("span", label), control);
export const section = (title, ...children) => h("section", h("h2", title), children);
export const failure = (error) => h("p.notice.bad", { role: "alert" }, error.message);
export const words = (name) => name.toLowerCase().replaceAll("_", " ");
export const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text);
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

// Backticks in `advice` mark commands. It is never stored text.
export const advised = (advice) => advice.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
export const empty = (advice) => h("p.empty", advised(advice));
export const listOr = (items, show, advice) => (items.length ? inLots(items, show, 100) : empty(advice));

export function select(name, chosen, anyLabel, values) {
  const options = values.map((value) => h("option", { value, selected: value === chosen }, words(value)));
  return h("select", { name }, h("option", { value: "" }, anyLabel), options);
}

export function form(className, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return h(`form.${className}`, { onsubmit }, children);
}

// Asks before a change. A refusal stays in the dialog, beside what was typed.
export function confirmThen({ title, body, verb, danger = false }, act) {
  const problem = h("div");
  const confirm = h(danger ? "button.danger" : "button.primary", verb);
  const submit = async (values) => {
    confirm.disabled = true;
    try {
      await act(values);
      dialog.close();
    } catch (error) {
      fill(problem, failure(error));
      confirm.disabled = false;
    }
  };
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    form("stack", submit, h("h2", title), body, problem, h(".actions", cancel, confirm)),
  );
  document.body.append(dialog);
  dialog.showModal();
}

// The first of many, and a button for each further lot.
function inLots(items, show, size) {
  if (items.length <= size) return items.map(show);
  const onclick = () => more.replaceWith(...inLots(items.slice(size), show, size));
  const more = h("button", { type: "button", onclick }, `Show more (${(items.length - size).toLocaleString()} left)`);
  return [...items.slice(0, size).map(show), more];
}

export function action(label, act, attributes = {}) {
  const onclick = async () => {
    button.disabled = true;
    button.parentElement.querySelector("[role=alert]")?.remove();
    try {
      await act();
    } catch (error) {
      button.parentElement.append(failure(error));
    }
    button.disabled = false;
  };
  const button = h("button", { type: "button", onclick, ...attributes }, label);
  return button;
}
