// The daemon's public API, as the pages use it.

// A token comes after the #, which a browser never sends, and is then taken out of the address bar.
const given = location.hash.match(/^#token=(.+)/);
if (given) {
  sessionStorage.token = decodeURIComponent(given[1]);
  history.replaceState(null, "", location.pathname);
}
const token = sessionStorage.token;
const RECONNECT_MS = 2000;
const SILENCE_MS = 3000; // then the daemon is asked whether it is there
const PATIENCE_MS = 4000; // for its answer
export const NOT_ANSWERING = "Myna is not answering.";

// Gives JSON as a value and anything else as a Blob. A refusal is thrown, with the daemon's message.
export async function call(method, path, body, headers = {}, options = {}) {
  const isDocument = typeof body === "string" || body instanceof Blob;
  const response = await fetch(path, {
    method,
    headers: token ? { ...headers, Authorization: `Bearer ${token}` } : headers,
    body: isDocument ? body : JSON.stringify(body),
    keepalive: method === "DELETE", // outlives a page that is closing
    ...options,
  }).catch(() => {
    throw new Error(NOT_ANSWERING);
  });
  const isJson = response.headers.get("Content-Type").includes("json");
  const content = await (isJson ? response.json() : response.blob());
  if (!response.ok) throw Object.assign(new Error(content.message), { status: response.status });
  return content;
}

// Each event is dispatched here under its status. `online` and `offline` are the pages' own.
const events = new EventTarget();
const dispatch = (event) => events.dispatchEvent(new CustomEvent(event.status, { detail: event }));

export function on(statuses, handle) {
  for (const status of statuses.split(" ")) events.addEventListener(status, ({ detail }) => handle(detail));
}

const askHealth = () =>
  call("GET", "/health", undefined, {}, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch((error) => error);

export function connect() {
  const stream = new EventSource(token ? `/events?token=${encodeURIComponent(token)}` : "/events");
  let watchdog;
  let heard = 0;
  let ended = false;

  // A browser does not try again after a refusal, so this does.
  function end(refusal) {
    if (ended) return;
    ended = true;
    stream.close();
    clearTimeout(watchdog);
    const message = refusal.status === 401 ? "Add #token=TOKEN to this page's address and reload it." : NOT_ANSWERING;
    dispatch({ status: "offline", message });
    setTimeout(connect, RECONNECT_MS);
  }

  // A frozen daemon keeps its connections open, and a muted one sends nothing either.
  function watch() {
    clearTimeout(watchdog);
    watchdog = setTimeout(async () => {
      const [before, answer] = [heard, await askHealth()];
      if (answer.message === NOT_ANSWERING && heard === before) end(answer);
      else if (!ended) watch();
    }, SILENCE_MS);
  }

  stream.onmessage = ({ data }) => {
    if (!heard++) dispatch({ status: "online" });
    watch();
    dispatch(JSON.parse(data));
  };
  stream.onerror = async () => {
    stream.close();
    end(await askHealth());
  };
  watch();
}
