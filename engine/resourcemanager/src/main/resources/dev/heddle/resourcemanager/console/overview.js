import { appUrl, appsUrl, get, query } from './api.js';
import { COLUMNS, nameOf, noApplications } from './applications.js';
import { chart } from './chart.js';
import { h } from './dom.js';
import { count, decimal, duration, memory, percent, plural, share, short } from './format.js';
import { queueBar, readQueues } from './queues.js';
import { callout, card, choices, empty, heading, meter, table } from './widgets.js';

const RANGES = [['10m', '10 min'], ['1h', '1 hour'], ['24h', '24 hours']];
const ROWS = 5;

export function overviewPage({ redraw }) {
  const charts = [
    chart({
      title: 'Allocated', most: 100, format: (value) => percent(value / 100), redraw,
      series: [{ column: 'memory', name: 'Memory', tone: 'busy' }, { column: 'vcores', name: 'Vcores', tone: 'second' }],
    }),
    chart({
      title: 'Containers', format: count, axis: short, redraw,
      series: [{ column: 'running', name: 'Held', tone: 'busy' }, { column: 'waiting', name: 'Pending', tone: 'wait' }],
    }),
    chart({
      title: 'Grants', format: decimal, axis: short, redraw,
      series: [{ column: 'grantsPerSecond', name: 'Each second', tone: 'second' }],
    }),
  ];
  return {
    title: () => 'Overview',
    concerns: () => true,
    async load() {
      const [cluster, queues, latest, waiting] = await Promise.all([
        get('overview', { range: RANGES.find(([range]) => range === query().range)?.[0] }),
        get('queues'),
        get('apps', { size: ROWS }),
        get('apps', { size: ROWS, status: 'waiting', sort: 'oldest' }),
      ]);
      return { ...cluster, queues, latest, waiting };
    },
    view: (data) => [
      heading('Overview', data && `Active for ${duration(data.time - data.activeSince)}`, choices('Range of the charts', 'range', RANGES)),
      data && [
        !data.clusterMetrics.activeNodes && noNodes(data.clusterMetrics),
        data.queues.policyFailure && callout('bad', 'The scheduling policy has failed', data.queues.policyFailure, 'policy'),
        tiles(data.clusterMetrics),
        h('.charts', charts.map((view) => view(data.history))),
        h('.pair', busiestQueues(data.queues), longestWaiting(data.waiting)),
        card('Latest applications', h('a', { href: '/ui/apps' }, 'All applications'),
          data.latest.total ? table(COLUMNS.map((column) => ({ ...column, sort: null })), data.latest.apps, (app) => app.id) : noApplications()),
      ],
    ],
  };
}

const noNodes = ({ totalNodes }) =>
  callout('wait', 'No node can take containers', totalNodes
    ? ['Every node is unhealthy, drained or gone. ', h('a', { href: '/ui/nodes' }, 'See the nodes.')]
    : ['None has registered yet. Start one with ', h('code', 'heddle nm'), '.'], 'no-nodes');

function tiles(cluster) {
  const tile = (name, href, value, ...below) => h('a.card.tile', { href }, h('h2', name), h('b', value), below);
  const use = (name, used, total, format, tone) =>
    tile(name, '/ui/queues', percent(share(used, total)), h('span.note', `${format(used)} of ${format(total)}`), meter(share(used, total), tone));
  const flag = (number, text, tone, otherwise) =>
    h('span.note', { class: number > 0 && `flag ${tone}` }, number > 0 ? `${count(number)} ${text}` : otherwise);
  const ailing = cluster.unhealthyNodes + cluster.lostNodes;
  const away = cluster.totalNodes - cluster.activeNodes;
  const ailment = !cluster.lostNodes ? 'unhealthy' : cluster.unhealthyNodes ? 'unhealthy or lost' : 'lost';
  return h('.tiles',
    use('Memory', cluster.allocatedMB, cluster.totalMB, memory, 'busy'),
    use('Vcores', cluster.allocatedVirtualCores, cluster.totalVirtualCores, count, 'second'),
    tile('Containers', appsUrl({ status: 'running', sort: 'containers' }), count(cluster.containersAllocated),
      flag(cluster.containersPending, 'pending', 'wait', 'None pending')),
    tile('Running applications', appsUrl({ status: 'running' }), count(cluster.appsRunning),
      flag(cluster.appsPending, 'waiting', 'wait', 'None waiting')),
    tile('Nodes in service', '/ui/nodes', count(cluster.activeNodes),
      flag(ailing, ailment, 'bad', away ? `${count(away)} out of service` : 'None out of service')));
}

function busiestQueues(answer) {
  const leaves = readQueues(answer, '', 'memory').filter((queue) => queue.leaf);
  leaves.sort((a, b) => b.used + b.pending - (a.used + a.pending));
  return card('Busiest queues', h('a', { href: '/ui/queues' }, leaves.length > ROWS ? `All ${plural(leaves.length, 'queue')}` : 'The tree'),
    h('ul.rows', leaves.slice(0, ROWS).map((queue) => h('li.queue', { key: queue.path },
      h('a.clip', { href: appsUrl({ queue: queue.path }), title: queue.path }, queue.path.replace(/^root\./, '')),
      queueBar(queue, memory),
      h('span.number', memory(queue.used))))));
}

function longestWaiting({ apps, total }) {
  return card('Waiting longest', total > ROWS && h('a', { href: appsUrl({ status: 'waiting', sort: 'oldest' }) }, `All ${count(total)}`),
    total === 0
      ? empty('No application is waiting to start')
      : h('ul.rows', apps.map((app) => h('li.waiter', { key: app.id },
        h('a.clip', { href: appUrl(app.id) }, nameOf(app)),
        h('span.note.clip', app.queue),
        h('span.number', duration(app.elapsedTime))))));
}
