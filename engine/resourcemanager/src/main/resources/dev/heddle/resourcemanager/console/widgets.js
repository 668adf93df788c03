// The parts that several pages share.

import { go, here, query } from './api.js';
import { element, h, patch } from './dom.js';
import { capital, count, sentence } from './format.js';

const TONES = {
  running: 'busy', succeeded: 'good', finished: 'good', failed: 'bad', unhealthy: 'bad', lost: 'bad',
  waiting: 'wait', scheduled: 'wait', suspect: 'wait', draining: 'wait', stopped: 'wait', preempted: 'wait',
};

export const toneOf = (word) => TONES[word.toLowerCase()] ?? 'idle';

export const badge = (word, tone = toneOf(word)) => h('span.badge', { class: tone }, capital(word));

export const heading = (title, note, ...tools) =>
  h('.heading', h('.titles', h('h1', title), note && h('p.note', note)), h('.tools', tools));

export const card = (title, tools, ...body) =>
  h('section.card', { key: title }, h('.card-head', h('h2', title), h('.tools', tools)), body);

export const meter = (fraction, tone = 'busy') =>
  h('span.meter', { class: tone, 'aria-hidden': 'true' }, h('span', { style: `width:${100 * fraction}%` }));

export const empty = (title, advice, command) =>
  h('.empty', h('strong', title), advice && h('p', advice), command && h('code', command));

export const callout = (tone, title, text, id) =>
  h('section.callout', { class: tone, id, key: id }, h('h2', title), h('p', text));

/** Takes pairs of a name and a value, and leaves out those without one. */
export const facts = (...pairs) =>
  h('dl.card.facts', pairs.filter(([, value]) => value).map(([name, value]) =>
    h('div', { key: name }, h('dt', name), h('dd', value))));

/** Links that set one parameter of the address. The first choice is the default. */
export function choices(label, parameter, options) {
  const given = query()[parameter];
  const chosen = options.some(([value]) => value === given) ? given : options[0][0];
  return h('nav.choices', { 'aria-label': label }, options.map(([value, ...text], index) =>
    h('a', {
      key: value,
      href: here({ [parameter]: index ? value : null, page: null }),
      'aria-current': value === chosen && 'true',
    }, text)));
}

/** Columns are {title, cell, class, sort}. The class 'number' aligns one to the right. */
export function table(columns, rows, key) {
  const head = ({ title, sort, class: kind }) => {
    const active = sort && (query().sort ?? 'newest') === sort;
    const link = sort && h('a', { href: here({ sort, page: null }), class: active && 'sorted' }, title);
    return h('th', { scope: 'col', class: kind, 'aria-sort': active && 'other' }, link || title);
  };
  return h('.scroll', h('table',
    h('thead', h('tr', columns.map(head))),
    h('tbody', rows.map((row) =>
      h('tr', { key: key(row) }, columns.map((column) => h('td', { class: column.class }, column.cell(row))))))));
}

export function pager(page, pages, summary) {
  const step = (to, rel, text) => {
    const exists = to >= 1 && to <= pages;
    return h('a.button', { key: rel, rel, href: exists && here({ page: to > 1 && to }), 'aria-disabled': !exists && 'true' }, text);
  };
  return h('nav.pager', { 'aria-label': 'Pages' },
    h('span.note', summary),
    pages > 1 && [h('span.note', `Page ${count(page)} of ${count(pages)}`), step(page - 1, 'prev', 'Previous'), step(page + 1, 'next', 'Next')]);
}

/** Returns a function that gives the box, which keeps the address's parameter q as it is typed. */
export function searchBox(label) {
  let timer;
  const apply = () => input.isConnected && go(here({ q: input.value.trim(), page: null }), true);
  const input = element(h('input', {
    id: 'search', type: 'search', placeholder: label, 'aria-label': label, autocomplete: 'off', spellcheck: 'false', maxlength: 200,
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(apply, 150);
    },
  }));
  return () => {
    if (document.activeElement !== input) input.value = query().q ?? '';
    return h('.search', input, h('kbd', { 'aria-hidden': 'true' }, '/'));
  };
}

export function showDialog(title, ...body) {
  const dialog = document.getElementById('dialog');
  patch(dialog, []);
  patch(dialog, [h('h2', { id: 'dialog-title' }, title), body]);
  dialog.showModal();
  return dialog;
}

/** Asks first. A refusal of the deed is shown in place, and the dialog stays. */
export function confirm({ title, text, verb, field, deed }) {
  const input = field && element(h('input', { type: 'text', maxlength: 500, autocomplete: 'off' }));
  const problem = element(h('p.problem', { role: 'alert' }));
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await deed(input?.value.trim());
      dialog.close();
    } catch (refusal) {
      problem.textContent = sentence(refusal.message);
    }
  };
  const dialog = showDialog(title, h('form', { onsubmit },
    h('p', text),
    field && h('label', field, input),
    problem,
    h('.tools',
      h('button.button', { type: 'button', autofocus: true, onclick: () => dialog.close() }, 'Cancel'),
      h('button.button.danger.solid', { type: 'submit' }, verb))));
}
