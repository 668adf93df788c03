import { appsUrl, get, here, nodeUrl, put, query } from './api.js';
import { nameOf, progressOf } from './applications.js';
import { h } from './dom.js';
import { count, decimal, duration, memory, moment, plural, shortId, visible } from './format.js';
import { logView } from './logs.js';
import { timeline } from './timeline.js';
import { badge, callout, card, choices, confirm, empty, facts, heading, table, toneOf } from './widgets.js';

const SHOWN = [['latest', 'Latest'], ['failed', 'Failed']];

const isOver = (app) => app.status !== 'running' && app.status !== 'waiting';

export function applicationPage({ id, redraw, reload }) {
  const logs = logView(id, redraw);
  let suggested;
  let revealed;

  /** Unless the address names one: a task that failed, or else the first that there was to show. */
  function chosenContainer({ app, containers, attempts, withLogs }) {
    const tasks = containers.filter((it) => !attempts.some((attempt) => attempt.containerId === it.containerId));
    const first = (outcome) => tasks.find((it) => it.outcome === outcome);
    const master = attempts.findLast((attempt) => attempt.containerId)?.containerId;
    suggested ??= (first('failed') ?? (app.status !== 'failed' && (first('running') ?? first('succeeded'))))?.containerId;
    return query().container ?? suggested ?? master ?? containers[0]?.containerId ?? withLogs[0];
  }

  const kill = (app) => confirm({
    title: 'Kill this application?',
    text: [h('b', nameOf(app)), ` will stop, and with it ${plural(app.runningContainers, 'container')}. This cannot be undone.`],
    field: 'Reason, for its diagnostics (optional)',
    verb: 'Kill',
    deed: (diagnostics) => put(`apps/${app.id}/state`, { state: 'KILLED', diagnostics }).then(reload),
  });

  return {
    title: (data) => (data ? nameOf(data.app) : id),
    concerns: (type, event) => type === 'application' && event.id === id,
    leave: logs.stop,
    load: () => get(`apps/${encodeURIComponent(id)}`, { show: query().show }),
    view(data) {
      if (!data) return null;
      const { app } = data;
      const chosen = chosenContainer(data);
      if (chosen !== revealed) queueMicrotask(revealChosen);
      revealed = chosen;
      return [
        heading([h('span.clip', nameOf(app)), badge(app.status)], h('span.id', app.id),
          trackingLink(app),
          data.mayKill && !isOver(app) && h('button.button.danger', { id: 'kill', onclick: () => kill(app) }, 'Kill')),
        whyItWaits(data),
        data.diagnostics && callout(isOver(app) ? toneOf(app.status) : 'idle', 'Diagnostics', visible(data.diagnostics), 'diagnostics'),
        summary(app),
        card('Timeline', data.containerCount > 0 && [h('span.note', shownOf(data)), choices('Containers to show', 'show', SHOWN)],
          data.containers.length ? timeline(data, chosen) : noContainers(data)),
        chosen && h('section.card.explorer', containerList(data, chosen), logs.view(chosen, data.containers.find((it) => it.containerId === chosen))),
        card('Attempts', null, attemptTable(data)),
      ];
    },
  };
}

function whyItWaits({ app, why }) {
  if (why) return callout('wait', app.status === 'waiting' ? 'Why it waits' : 'Why it waits for more containers', visible(why), 'why');
  return app.status === 'waiting' && callout('wait', 'Why it waits', 'Its ApplicationMaster has yet to register.', 'why');
}

/** The address is the application's to choose, so only a web address becomes a link. */
function trackingLink(app) {
  const given = app.trackingUrl;
  const url = given.includes('://') ? given : `http://${given}`;
  if (given === 'N/A' || !/^https?:\/\/./.test(url) || !URL.canParse(url) || app.status === 'waiting') return null;
  const href = app.unmanagedApplication ? url : `/proxy/${app.id}/`;
  return h('a.button', { id: 'tracking', href, target: '_blank', rel: 'noopener', title: url }, isOver(app) ? 'Its history ↗' : 'Its own pages ↗');
}

const summary = (app) => facts(
  ['User', h('a', { href: appsUrl({ user: app.user }) }, app.user)],
  ['Queue', h('a', { href: appsUrl({ queue: app.queue }) }, app.queue)],
  ['Type', visible(app.applicationType)],
  ['Priority', app.priority && String(app.priority)],
  ['Node label', app.appNodeLabelExpression],
  ['Tags', visible(app.applicationTags)],
  ['Submitted', moment(app.startedTime)],
  ['Deadline', !isOver(app) && app.deadline && moment(app.deadline)],
  ['Elapsed', duration(app.elapsedTime)],
  ['Progress', progressOf(app)],
  ['Holds', app.runningContainers && `${plural(app.runningContainers, 'container')}, ${memory(app.allocatedMB)}, ${plural(app.allocatedVCores, 'vcore')}`],
  ['Has used', app.vcoreSeconds && (app.vcoreSeconds < 3600
    ? `${decimal(app.memorySeconds / 1024)} GB·s, ${count(app.vcoreSeconds)} vcore·s`
    : `${decimal(app.memorySeconds / 1024 / 3600)} GB·h, ${decimal(app.vcoreSeconds / 3600)} vcore·h`)]);

const shownOf = ({ containers, containerCount }) =>
  (containers.length < containerCount ? `${count(containers.length)} of ` : '') + plural(containerCount, 'container');

function noContainers({ app, containerCount, withLogs }) {
  if (query().show === 'failed' && containerCount > 0) return empty('None that is remembered has failed');
  if (withLogs.length) return empty('Its containers are no longer remembered', 'Their logs have been kept, and are below.');
  return isOver(app)
    ? empty('No containers are remembered', 'It had none, or they were forgotten at a takeover or to make room for later ones.')
    : empty('No containers yet', 'Each appears here when it is granted.');
}

function containerList({ containers, withLogs, attempts, now }, chosen) {
  const listed = containers.length ? containers : withLogs.map((containerId) => ({ containerId, outcome: 'ended' }));
  const entry = listed.some((it) => it.containerId === chosen) ? chosen : listed[0]?.containerId;
  return h('nav.containers', { 'aria-label': 'Containers' }, listed.map((it) => {
    const { containerId: id, outcome } = it;
    return h('a', {
      key: id,
      href: here({ container: id, file: null }),
      title: `${id}: ${outcome}`,
      'data-row': true,
      tabindex: id === entry ? 0 : -1,
      'aria-current': id === chosen && 'true',
    },
    h('span.dot', { class: toneOf(outcome), role: 'img', 'aria-label': outcome }),
    h('span.id', shortId(id)),
    h('span.note.clip', attempts.some((attempt) => attempt.containerId === id) ? 'master' : outcome === 'failed' && `exit ${it.containerExitStatus}`),
    it.startedTime > 0 && h('span.note', duration((it.finishedTime || now) - it.startedTime)));
  }));
}

/** Scrolls the list, and not the page. */
function revealChosen() {
  const row = document.querySelector('.containers [aria-current]');
  if (!row) return;
  const list = row.parentElement;
  const top = row.offsetTop - list.scrollTop;
  if (top < 0 || top + row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 2;
}

const attemptTable = ({ attempts, now }) => table([
  { title: 'Attempt', cell: (it) => it.id },
  { title: 'State', cell: (it) => badge(it.appAttemptState.replace('_', ' ')) },
  { title: 'Master’s node', cell: (it) => it.nodeId && h('a', { href: nodeUrl(it.nodeId) }, it.nodeId) },
  { title: 'Master’s logs', cell: (it) => it.containerId && h('a.id', { href: here({ container: it.containerId, file: null }) }, shortId(it.containerId)) },
  { title: 'Started', class: 'number', cell: (it) => moment(it.startTime) },
  { title: 'Elapsed', class: 'number', cell: (it) => duration((it.finishedTime || now) - it.startTime) },
  { title: 'Diagnostics', class: 'wide', cell: (it) => h('.said', visible(it.diagnosticsInfo)) },
], attempts.toReversed(), (it) => it.id);
