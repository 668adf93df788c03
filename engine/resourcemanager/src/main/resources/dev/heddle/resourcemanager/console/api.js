// Calls to the ResourceManager, and the page's own address.

export class Refusal extends Error {
  /** The status is 0 if there was no answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const get = (path, query = {}) => call(`/ui/api/${path}${search(query)}`);

export const put = (path, body) =>
  call(`/ws/v1/cluster/${path}`, {
    method: 'PUT',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });

async function call(url, options = {}) {
  let answer;
  let body;
  try {
    answer = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(20000), ...options });
    // This one has become a standby, and will send the whole page on to the active one.
    if (answer.type === 'opaqueredirect') location.reload();
    body = await answer.json();
  } catch {
    throw new Refusal(0, 'the ResourceManager does not answer');
  }
  if (!answer.ok) throw new Refusal(answer.status, body.RemoteException?.message ?? answer.statusText);
  return body;
}

function search(query) {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return text && `?${text}`;
}

export const query = () => Object.fromEntries(new URLSearchParams(location.search));

/** This page's address, with some parameters changed. */
export const here = (changes) => location.pathname + search({ ...query(), ...changes });

export const appsUrl = (filters) => `/ui/apps${search(filters)}`;
export const appUrl = (id, container) => `/ui/apps/${encodeURIComponent(id)}${search({ container })}`;
export const nodeUrl = (id) => `/ui/nodes/${encodeURIComponent(id).replaceAll('%3A', ':')}`;

/** Shows another address. One that replaces the present leaves no step for the Back button. */
export function go(url, replace = false) {
  history[replace ? 'replaceState' : 'pushState'](null, '', url);
  dispatchEvent(new Event('popstate'));
}
