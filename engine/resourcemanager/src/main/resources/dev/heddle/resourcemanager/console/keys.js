import { go } from './api.js';
import { h } from './dom.js';
import { showDialog } from './widgets.js';

const PLACES = { o: '/ui/', a: '/ui/apps', q: '/ui/queues', n: '/ui/nodes' };
const HELP = [
  [['g', 'o'], 'Overview'], [['g', 'a'], 'Applications'], [['g', 'q'], 'Queues'], [['g', 'n'], 'Nodes'],
  [['/'], 'Search'], [['j', 'k'], 'Next or previous row'], [['[', ']'], 'Previous or next page'],
  [['←', '→'], 'Move through a chart or the map of nodes'], [['t'], 'Light or dark'], [['?'], 'This list'],
];

export function showKeys() {
  const dialog = showDialog('Keys',
    h('dl.keys', HELP.map(([keys, meaning]) => h('div', h('dt', keys.map((key) => h('kbd', key))), h('dd', meaning)))),
    h('.tools', h('button.button', { onclick: () => dialog.close() }, 'Close')));
}

function moveRow(step) {
  const rows = [...document.querySelectorAll('[data-row]')];
  const at = rows.indexOf(document.activeElement);
  rows[at < 0 ? 0 : Math.max(0, Math.min(rows.length - 1, at + step))]?.focus();
}

function search() {
  if (!document.getElementById('search')) go('/ui/apps');
  document.getElementById('search')?.focus();
}

export function listenToKeys(switchTheme) {
  const actions = {
    '/': search,
    '?': showKeys,
    '[': () => document.querySelector('a[rel=prev]')?.click(),
    ']': () => document.querySelector('a[rel=next]')?.click(),
    j: () => moveRow(1),
    k: () => moveRow(-1),
    t: switchTheme,
  };
  const inRows = { ArrowDown: actions.j, ArrowUp: actions.k };
  const inSearch = { ArrowDown: actions.j, Enter: actions.j, Escape: () => document.getElementById('main').focus() };
  let prefixedAt = -Infinity;
  addEventListener('keydown', (event) => {
    const { key, target } = event;
    const isAltGraph = event.getModifierState?.('AltGraph');
    const isChord = !isAltGraph && (event.ctrlKey || event.metaKey || event.altKey);
    if (isChord || event.isComposing || event.defaultPrevented || target.closest('dialog')) return;
    const place = event.timeStamp - prefixedAt < 1500 && PLACES[key];
    const isTyping = target.matches('input, select');
    prefixedAt = key === 'g' && !isTyping ? event.timeStamp : -Infinity;
    let action = place ? () => go(place) : (target.matches('[data-row]') && inRows[key]) || actions[key];
    if (isTyping) action = target.id === 'search' && inSearch[key];
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
