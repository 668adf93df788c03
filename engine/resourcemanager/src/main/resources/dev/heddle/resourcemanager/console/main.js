// The frame round the pages, and which page an address shows.
//
// A page is {title(data), load(), view(data), concerns(type, event), leave()}. Its view gets no data
// until the first load has come.

import { get, go } from './api.js';
import { applicationPage } from './application.js';
import { applicationsPage } from './applications.js';
import { h, patch } from './dom.js';
import { sentence } from './format.js';
import { listenToKeys, showKeys } from './keys.js';
import { keepFresh } from './live.js';
import { nodePage } from './node.js';
import { nodesPage } from './nodes.js';
import { overviewPage } from './overview.js';
import { queuesPage } from './queues.js';
import { empty } from './widgets.js';

const SECTIONS = new Map([
  ['', { name: 'Overview', all: overviewPage }],
  ['apps', { name: 'Applications', all: applicationsPage, one: applicationPage }],
  ['queues', { name: 'Queues', all: queuesPage }],
  ['nodes', { name: 'Nodes', all: nodesPage, one: nodePage }],
]);
const ICONS = {
  light: 'M20 14.5A8 8 0 0 1 9.5 4a8 8 0 1 0 10.5 10.5z',
  dark: 'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5 19 19M5 19l1.5-1.5M17.5 6.5 19 5',
};

const main = document.getElementById('main');
let session;
let path;
let page;
let data;
let refusal;
let loads = 0;

function choosePage() {
  const [section = '', id, ...rest] = path.split('/').slice(2).filter(Boolean);
  const make = !rest.length && SECTIONS.get(section)?.[id ? 'one' : 'all'];
  try {
    if (make) return make({ id: id && decodeURIComponent(id), redraw: draw, reload: load });
  } catch (malformed) {
    if (!(malformed instanceof URIError)) throw malformed;
  }
  return {
    title: () => 'Not found',
    load: async () => ({}),
    view: () => h('.card', empty('There is no such page', h('a', { href: '/ui/' }, 'Go to the overview'))),
  };
}

function navigate() {
  const isNew = path !== location.pathname;
  if (isNew) {
    const isFirst = !page;
    page?.leave?.();
    document.getElementById('dialog').close();
    path = location.pathname;
    page = choosePage();
    data = refusal = undefined;
    patch(main, []);
    scrollTo(0, 0);
    if (!isFirst) main.focus({ preventScroll: true });
  }
  draw();
  load();
}

async function load() {
  const turn = ++loads;
  const [outcome, who] = await Promise.allSettled([page.load(), session ?? get('session')]);
  if (turn !== loads) return;
  refusal = outcome.reason;
  data = outcome.value ?? data;
  session = refusal?.status === 401 ? undefined : who.value;
  draw();
}

function draw() {
  const isPassing = refusal && (!refusal.status || refusal.status === 429 || refusal.status >= 500);
  const isBarred = refusal && !isPassing && !(refusal.status === 400 && data);
  document.title = `${page.title(data)} · Heddle`;
  patch(document.getElementById('top'), topBar());
  patch(document.getElementById('trouble'), refusal && !isBarred &&
    h('p', sentence(refusal.message), isPassing && (data ? ' This is the last that it said. Trying again…' : ' Trying again…')));
  patch(main, isBarred ? h('.card', explain(refusal)) : page.view(data));
  main.setAttribute('aria-busy', !data && !refusal);
}

function explain({ status, message }) {
  if (status === 401) {
    const advice = 'This cluster shows itself only to its users. Run this where the cluster’s secret is, or ask its operator to, and paste the link into the address bar.';
    return empty('Sign in to see this cluster', advice, 'heddle token --link');
  }
  return empty({ 403: 'You may not see this', 404: 'Not found' }[status] ?? 'This address is not right', message);
}

function topBar() {
  const section = path.split('/')[2] ?? '';
  const { theme } = document.documentElement.dataset;
  const isOut = refusal && (!refusal.status || refusal.status >= 500);
  const other = `Switch to the ${theme === 'dark' ? 'light' : 'dark'} theme`;
  return [
    h('a.brand', { href: '/ui/' }, h('img', { src: '/ui/assets/icon.svg', alt: '' }), 'Heddle'),
    h('nav', { 'aria-label': 'Sections' }, [...SECTIONS].map(([address, { name }]) =>
      h('a', { href: `/ui/${address}`, 'aria-current': address === section && 'page' }, name))),
    h('.tools',
      (session || isOut) && h('span.pulse', { class: isOut ? 'bad' : 'good' }, isOut ? 'Offline' : 'Live'),
      session && h('span.user', session.user),
      session?.signedIn && h('button.plain', { key: 'out', id: 'sign-out', onclick: signOut }, 'Sign out'),
      h('button.plain.icon', { key: 'theme', onclick: switchTheme, title: other, 'aria-label': other },
        h('svg', { viewBox: '0 0 24 24' }, h('path', { d: ICONS[theme] }))),
      h('button.plain.icon', { key: 'keys', onclick: showKeys, title: 'Keys', 'aria-label': 'Show the keys' }, '?')),
  ];
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === 'dark' ? 'light' : 'dark';
  draw();
  try {
    localStorage.setItem('theme', dataset.theme);
  } catch {
    // Storage is switched off, so the choice lasts as long as the page.
  }
}

async function signOut() {
  await fetch('/sign-out', { method: 'POST' });
  location.reload();
}

addEventListener('click', (event) => {
  const link = event.target.closest('a[href^="/ui/"]:not([target])');
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    go(link.getAttribute('href'));
  }
});
addEventListener('popstate', navigate);
addEventListener('resize', draw);
listenToKeys(switchTheme);
navigate();
keepFresh({
  load,
  concerns: (type, event) => page.concerns?.(type, event),
  // Each refusal is a line in the audit log, so one is not asked for again until the user comes back.
  isAtRest: () => refusal?.status === 401 || refusal?.status === 403,
});
