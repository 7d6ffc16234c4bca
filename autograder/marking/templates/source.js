// Where the answers come from: the server, or the pack that this page is.
async function request(path, options = {}) {
  const cookie = document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "";
  const headers = { "X-XSRFToken": decodeURIComponent(cookie) };
  const signal = AbortSignal.timeout(20_000);
  const response = await fetch(`/data/${path}`, { ...options, headers, signal }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 403) {
    throw new Error("The server does not know this page. Open the address that it printed.");
  }
  if (response.status >= 500) throw new Error("The server could not use the gradebook.");
  return response.ok ? response.json() : null;
}

async function post(change) {
  const answer = await request("change", { method: "POST", body: JSON.stringify(change) });
  return answer?.outcome ?? "gone";
}

const packed = {
  overview: () => ({ questions: setup.pack.queues, flags: [], ungraded: [] }),
  queue: ({ place }) => setup.pack.queues.find((queue) => same(queue.place, place)),
  card: ({ place, attempts }) =>
    setup.pack.cards.find((card) => same(card.place, place) && card.attempts.includes(attempts[0])),
};

/** With `since`, the time at which it was asked for. */
async function load(kind, asked = {}) {
  const since = performance.now();
  const query = Object.entries(asked).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  const data = isPack ? packed[kind]?.(asked) : await request(`${kind}?${new URLSearchParams(query)}`);
  if (!data) throw new Error("That work is not here, or no longer counts.");
  if (data.error) throw new Error(data.error);
  return { ...data, since };
}

const KEPT = 30;
const cache = new Map();

/** At once, if it has been fetched before. */
async function recall(kind, asked) {
  const kept = cache.get(JSON.stringify([kind, asked]));
  return kept ? keep(kind, asked, kept) : refresh(kind, asked);
}

async function refresh(kind, asked) {
  return keep(kind, asked, await load(kind, asked));
}

function keep(kind, asked, data) {
  const key = JSON.stringify([kind, asked]);
  cache.delete(key);
  cache.set(key, data);
  if (cache.size > KEPT) cache.delete(cache.keys().next().value);
  return data;
}

/** For work done ahead of need. If it fails, so will the request that matters, and say so. */
const quietly = (promise) => promise.catch(() => {});
