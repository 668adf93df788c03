import { appUrl, appsUrl, get, here, query } from './api.js';
import { h } from './dom.js';
import { capital, count, duration, memory, moment, percent, plural, visible } from './format.js';
import { badge, choices, empty, heading, meter, pager, searchBox, table } from './widgets.js';

const STATUSES = ['running', 'waiting', 'succeeded', 'failed', 'killed'];

export const nameOf = (app) => visible(app.name).trim() || app.id;

export const progressOf = (app) =>
  app.status === 'running' && h('span.progress', meter(app.progress / 100), percent(app.progress / 100));

export const noApplications = () =>
  empty('No applications to show yet', 'Those that you may view appear here as soon as they are submitted. Try one:', 'heddle run -n 4 -- hostname');

export const COLUMNS = [
  {
    title: 'Application', sort: 'name', class: 'wide',
    cell: (app) => h('a.named', { href: appUrl(app.id), 'data-row': true }, h('span.clip', nameOf(app)), h('span.id', app.id)),
  },
  { title: 'Status', cell: (app) => badge(app.status) },
  { title: 'Progress', cell: progressOf },
  { title: 'User', cell: (app) => h('a.quiet.clip', { href: appsUrl({ user: app.user }), tabindex: -1 }, app.user) },
  { title: 'Queue', cell: (app) => h('a.quiet.clip', { href: appsUrl({ queue: app.queue }), tabindex: -1 }, app.queue) },
  { title: 'Containers', sort: 'containers', class: 'number', cell: (app) => app.runningContainers > 0 && count(app.runningContainers) },
  { title: 'Memory', sort: 'memory', class: 'number', cell: (app) => app.allocatedMB > 0 && memory(app.allocatedMB) },
  { title: 'Submitted', sort: 'newest', class: 'number', cell: (app) => moment(app.startedTime) },
  { title: 'Elapsed', class: 'number', cell: (app) => duration(app.elapsedTime) },
];

export function applicationsPage() {
  const search = searchBox('Name, id, user, queue or tag');
  return {
    title: () => 'Applications',
    concerns: (type) => type === 'application',
    load() {
      const { q, status, user, queue, sort, page } = query();
      return get('apps', { q, status, user, queue, sort, page });
    },
    view: (data) => [
      heading('Applications', null, search()),
      data && [h('.filters', statuses(data.counts), ['user', 'queue'].map(filterChip)), h('.card', results(data))],
    ],
  };
}

function statuses(counts) {
  const all = Object.values(counts).reduce((sum, number) => sum + number, 0);
  const tally = (number) => h('span.tally', count(number));
  return choices('Status', 'status', [
    ['', 'All', tally(all)],
    ...STATUSES.map((status) => [status, capital(status), tally(counts[status] ?? 0)]),
  ]);
}

const filterChip = (name) =>
  query()[name] &&
  h('a.button.clip', { key: name, href: here({ [name]: null, page: null }), title: 'Remove this filter' }, `${capital(name)}: ${query()[name]} ×`);

function results({ apps, total, page, pages }) {
  if (total > 0) return [table(COLUMNS, apps, (app) => app.id), pager(page, pages, plural(total, 'application'))];
  const { q, status, user, queue } = query();
  if (!(q || status || user || queue)) return noApplications();
  return empty('No application matches', h('a', { href: '/ui/apps' }, 'Clear the search and the filters'));
}
