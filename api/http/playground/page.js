import { openSocket, requestHeaders } from "/web/api.js";
import { exampleTabs } from "/web/examples.js";

// The part of the graphql-transport-ws protocol that GraphiQL needs: one socket for each subscription.
function subscribe(payload) {
  return {
    subscribe(observer) {
      const socket = openSocket();
      const send = (message) => socket.send(JSON.stringify(message));
      socket.onopen = () => send({ type: "connection_init" });
      socket.onclose = () => observer.complete();
      socket.onmessage = (event) => {
        const message = JSON.parse(event.data);
        if (message.type === "connection_ack") send({ type: "subscribe", id: "1", payload });
        if (message.type === "ping") send({ type: "pong" });
        if (message.type === "next") observer.next(message.payload);
        if (message.type === "error") observer.next({ errors: message.payload });
        if (message.type === "error" || message.type === "complete") socket.close();
      };
      return { unsubscribe: () => socket.close() };
    },
  };
}

function fetcher(given, options) {
  // Just after a change of tab, GraphiQL still names the last tab's operation.
  const isStale = given.operationName && !new RegExp(`\\b${given.operationName}\\b`).test(given.query);
  const request = isStale ? { ...given, operationName: undefined } : given;
  const operations = options?.documentAST?.definitions.filter((found) => found.kind === "OperationDefinition") ?? [];
  const chosen = operations.find((found) => found.name?.value === request.operationName) ?? operations[0];
  if (chosen?.operation === "subscription") return subscribe(request);
  return fetch("/graphql", {
    method: "POST",
    headers: { ...requestHeaders(), ...options?.headers },
    body: JSON.stringify(request),
  }).then((response) => response.json());
}

const { project, tabs } = await exampleTabs(new URLSearchParams(location.hash.slice(1)).get("project"));

// Each project keeps tabs of its own, so that its examples are not hidden by those of another.
const storage = {
  getItem: (name) => localStorage.getItem(`${project} ${name}`),
  setItem: (name, value) => localStorage.setItem(`${project} ${name}`, value),
  removeItem: (name) => localStorage.removeItem(`${project} ${name}`),
  clear: () =>
    Object.keys(localStorage).forEach((name) => name.startsWith(`${project} `) && localStorage.removeItem(name)),
  length: 0,
};

ReactDOM.createRoot(document.getElementById("playground")).render(
  React.createElement(
    GraphiQL,
    { fetcher, storage, defaultTabs: tabs },
    React.createElement(
      GraphiQL.Logo,
      null,
      React.createElement(
        "a",
        { href: `/#/memory?${new URLSearchParams({ project })}`, className: "graphiql-logo-link" },
        "Explorer",
      ),
    ),
  ),
);
