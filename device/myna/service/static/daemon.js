// The daemon's public API, as the pages use it.

// A token comes after the #, which a browser never sends, and is then taken out of the address bar.
const given = location.hash.match(/^#token=(.+)/);
if (given) {
  sessionStorage.token = decodeURIComponent(given[1]);
  history.replaceState(null, "", location.pathname);
}
const token = sessionStorage.token;
const RECONNECT_MS = 2000;

// Gives JSON as a value and anything else as a Blob. A refusal is thrown, with the daemon's message.
export async function call(method, path, body, headers = {}) {
  const isDocument = typeof body === "string" || body instanceof Blob;
  const response = await fetch(path, {
    method,
    headers: token ? { ...headers, Authorization: `Bearer ${token}` } : headers,
    body: isDocument ? body : JSON.stringify(body),
    keepalive: method === "DELETE", // outlives a page that is closing
  }).catch(() => {
    throw new Error("Myna is not answering.");
  });
  const isJson = response.headers.get("Content-Type").includes("json");
  const content = await (isJson ? response.json() : response.blob());
  if (!response.ok) throw Object.assign(new Error(content.message), { status: response.status });
  return content;
}

// Each event is dispatched here under its status. `offline` is the pages' own.
const events = new EventTarget();
const dispatch = (event) => events.dispatchEvent(new CustomEvent(event.status, { detail: event }));

export function on(statuses, handle) {
  for (const status of statuses.split(" ")) events.addEventListener(status, ({ detail }) => handle(detail));
}

export function connect() {
  const stream = new EventSource(token ? `/events?token=${encodeURIComponent(token)}` : "/events");
  stream.onmessage = ({ data }) => dispatch(JSON.parse(data));
  // A browser does not try again after a refusal, so this does.
  stream.onerror = async () => {
    stream.close();
    const refusal = await call("GET", "/health").catch((error) => error);
    const needsToken = refusal.status === 401;
    const message = needsToken ? "Add #token=TOKEN to this page's address and reload it." : "Myna is not answering.";
    dispatch({ status: "offline", message });
    setTimeout(connect, RECONNECT_MS);
  };
}
