// Decides when the page asks again: at each event of the stream that concerns it, but never so often
// that it keeps the server busy, and never while it is hidden. Without the stream, it polls.

const POLL_MILLIS = 3000;
const LEAST_PAUSE_MILLIS = 400;
const REOPEN_MILLIS = 10000;

export function keepFresh({ load, concerns, isAtRest }) {
  let source;
  let openedAt = -Infinity;
  let heardAt = -Infinity;
  let restUntil = 0;
  let timer;
  let isLoading = false;
  let isWanted = false;

  async function run() {
    timer = undefined;
    isLoading = true;
    isWanted = false;
    const began = performance.now();
    try {
      await load();
    } finally {
      const now = performance.now();
      restUntil = now + Math.min(POLL_MILLIS, Math.max(LEAST_PAUSE_MILLIS, 8 * (now - began)));
      isLoading = false;
      if (isWanted) soon();
    }
  }

  function soon() {
    isWanted = true;
    if (!isLoading) timer ??= setTimeout(run, restUntil - performance.now());
  }

  function open() {
    openedAt = performance.now();
    source = new EventSource('/ws/v1/cluster/events');
    for (const type of ['cluster', 'gap', 'application', 'node']) {
      source.addEventListener(type, (event) => {
        heardAt = performance.now();
        if (type === 'cluster' || type === 'gap' || concerns(type, JSON.parse(event.data))) soon();
      });
    }
  }

  function check() {
    if (document.hidden || isAtRest()) {
      // A browser has only six connections to a server, for all its tabs.
      source?.close();
      source = undefined;
      return;
    }
    const isRefused = source?.readyState === EventSource.CLOSED;
    if (!source || (isRefused && performance.now() - openedAt > REOPEN_MILLIS)) open();
    if (performance.now() - heardAt > POLL_MILLIS) soon();
  }

  document.addEventListener('visibilitychange', check);
  addEventListener('focus', () => isAtRest() && soon());
  addEventListener('pagehide', () => source?.close());
  setInterval(check, POLL_MILLIS);
  if (!document.hidden) open();
}
