// The page's only way to the daemon: GraphQL, by POST and by WebSocket.

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";
const RETRY_MILLISECONDS = 2000;

export class ApiError extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

// The cookie alone gets no data, because the browser also sends it to other ports.
export const requestHeaders = () => ({
  "Content-Type": "application/json",
  "Everwhen-Session-Key": localStorage.sessionKey,
});

export const openSocket = () =>
  new WebSocket(`${location.origin.replace(/^http/, "ws")}/graphql`, [
    "graphql-transport-ws",
    `everwhen-session-key.${localStorage.sessionKey}`,
  ]);

// An integer that a number would round stays its digits.
const exactly = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

export async function ask(query, variables = {}) {
  let answer;
  try {
    const headers = requestHeaders();
    const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify({ query, variables }) });
    answer = JSON.parse(await response.text(), exactly);
  } catch {
    throw new ApiError("The daemon does not answer.", "DAEMON_UNAVAILABLE");
  }
  if (answer.errors) throw new ApiError(answer.errors[0].message, answer.errors[0].extensions?.code);
  return answer.data;
}

// Every node of a listing. The query takes `$after`, and has one field.
export async function askAll(query, variables) {
  const found = [];
  for (let after = null; ; ) {
    const [{ nodes, pageInfo }] = Object.values(await ask(query, { ...variables, after }));
    found.push(...nodes);
    if (!pageInfo.hasNextPage) return found;
    after = pageInfo.endCursor;
  }
}

// The most recently used first.
export async function projectNames() {
  const { projects } = await ask("{ projects(first: 1000) { nodes { name lastAt } } }");
  const lastUsed = (project) => (project.name === "@user" ? -1 : Date.parse(project.lastAt) || 0);
  return projects.nodes.sort((a, b) => lastUsed(b) - lastUsed(a)).map(({ name }) => name);
}

// Reconnects until `signal` aborts. A hidden tab lets go, since an open socket keeps the daemon awake.
export function subscribe(query, variables, { signal, onData, onConnection }) {
  let socket;
  const connect = () => {
    if (signal.aborted || document.hidden || socket?.readyState < WebSocket.CLOSING) return;
    const own = (socket = openSocket());
    const send = (message) => own.send(JSON.stringify(message));
    own.onopen = () => (signal.aborted ? own.close() : send({ type: "connection_init" }));
    own.onmessage = (event) => {
      const { type, payload } = JSON.parse(event.data);
      if (type === "connection_ack") {
        send({ type: "subscribe", id: "1", payload: { query, variables } });
        onConnection(true);
      } else if (type === "next" && payload.data) onData(payload.data);
      else own.close();
    };
    own.onclose = () => {
      onConnection(false);
      setTimeout(connect, RETRY_MILLISECONDS);
    };
  };
  const release = () => socket?.readyState === WebSocket.OPEN && socket.close();
  document.addEventListener("visibilitychange", () => (document.hidden ? release() : connect()), { signal });
  signal.addEventListener("abort", release);
  connect();
}
