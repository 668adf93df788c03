import { appsUrl, get, query } from './api.js';
import { h } from './dom.js';
import { count, memory, percent, share } from './format.js';
import { badge, callout, choices, heading, searchBox, table } from './widgets.js';

const MOST_ROWS = 500;
const none = h('span.note', '–');

const extras = (resource) => resource.resourceInformations?.resourceInformation ?? [];
const amount = (resource, name) =>
  ({ memory: resource.memory, vcores: resource.vCores })[name] ?? extras(resource).find((it) => it.name === name)?.value ?? 0;
const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf('.')));

/** One label's queues, each after its parent, in one resource. */
export function readQueues({ queues }, label, resource) {
  const children = new Map();
  for (const queue of queues.filter((it) => it.label === label)) {
    if (!children.has(parentOf(queue.path))) children.set(parentOf(queue.path), []);
    children.get(parentOf(queue.path)).push(queue);
  }
  const total = children.has('') ? amount(children.get('')[0].ceiling, resource) : 0;
  const below = (path, depth) => (children.get(path) ?? []).flatMap((queue) => {
    const isFixed = depth === 0 || queue.guaranteedShare !== undefined;
    return [{
      ...queue, depth, total, isFixed,
      guaranteed: isFixed ? total * (depth ? queue.guaranteedShare : 1) : amount(queue.entitlement, resource),
      used: amount(queue.used, resource),
      pending: amount(queue.waiting, resource),
      maximum: amount(queue.ceiling, resource),
    }, ...below(queue.path, depth + 1)];
  });
  return below('', 0);
}

/** The whole width is the cluster, so that queues can be compared by eye. */
export function queueBar({ guaranteed, used, pending, maximum, total }, format) {
  const part = (kind, from, to) =>
    to > from && h('span', { class: kind, style: `left:${100 * share(from, total)}%;width:${100 * (share(to, total) - share(from, total))}%` });
  const title = `Used ${format(used)}, guaranteed ${format(guaranteed)}, pending ${format(pending)}, maximum ${format(maximum)}`;
  return h('span.queue-bar', { role: 'img', title, 'aria-label': title },
    part('room', 0, maximum),
    part('pending', used, used + pending),
    part('within', 0, Math.min(used, guaranteed)),
    part('beyond', guaranteed, used),
    guaranteed > 0 && h('span.mark', { style: `left:${100 * share(guaranteed, total)}%` }));
}

export function queuesPage({ redraw }) {
  const search = searchBox('Queue');
  const folded = new Set();

  function name(queue) {
    const own = queue.path.slice(queue.path.lastIndexOf('.') + 1);
    const onclick = () => {
      if (!folded.delete(queue.path)) folded.add(queue.path);
      redraw();
    };
    return h('.branch', { style: `padding-left:${queue.depth * 20}px` },
      queue.leaf ? h('span.twig') : h('button.plain.twig', { onclick, 'aria-expanded': String(!folded.has(queue.path)), 'aria-label': `Queues in ${own}` }),
      h('a.clip', { href: appsUrl({ queue: queue.path }), title: queue.path, 'data-row': true, class: !queue.leaf && 'parent' }, own),
      queue.state === 'STOPPED' && badge('stopped'));
  }

  function shown(queues) {
    const text = query().q?.toLowerCase();
    const lineage = (path) => (path ? [path, ...lineage(parentOf(path))] : []);
    if (!text) return queues.filter(({ path }) => !lineage(parentOf(path)).some((above) => folded.has(above)));
    const found = new Set(queues.filter(({ path }) => path.toLowerCase().includes(text)).flatMap(({ path }) => lineage(path)));
    return queues.filter(({ path }) => found.has(path));
  }

  function tree(data) {
    const labels = [...new Set(['', ...data.queues.map((queue) => queue.label)])];
    const others = new Set(data.queues.flatMap((queue) => extras(queue.ceiling).map((it) => it.name)));
    const resources = [['memory', 'Memory'], ['vcores', 'Vcores'], ...[...others].map((other) => [other, other])];
    const resource = resources.find(([it]) => it === query().resource)?.[0] ?? 'memory';
    const format = resource === 'memory' ? memory : count;
    const queues = shown(readQueues(data, labels.includes(query().label) ? query().label : '', resource));
    const figure = (title, field) => ({ title, class: 'number', cell: (queue) => (queue[field] > 0 ? format(queue[field]) : none) });
    const rows = table([
      { title: 'Queue', cell: name },
      { title: 'Share of the cluster', class: 'wide', cell: (queue) => queueBar(queue, format) },
      {
        title: 'Guaranteed', class: 'number',
        cell: (queue) => [format(queue.guaranteed), h('span.note.aside', queue.isFixed ? percent(share(queue.guaranteed, queue.total)) : 'now')],
      },
      figure('Used', 'used'), figure('Pending', 'pending'), figure('Maximum', 'maximum'),
      { title: 'Applications', class: 'number', cell: (queue) => (queue.applications > 0 ? count(queue.applications) : none) },
    ], queues.slice(0, MOST_ROWS), (queue) => queue.path);
    const key = [['busy', 'Used'], ['second', 'Used beyond the guarantee'], ['wait', 'Pending'], ['track', 'Up to the maximum'], ['mark', 'Guarantee']];
    const note = queues.length > MOST_ROWS
      ? `The first ${MOST_ROWS} of ${count(queues.length)} queues. Search, or fold some, to see others.`
      : !queues.length ? 'No queue matches.' : queues.some((queue) => !queue.isFixed) && '“now” marks a share that follows the demand.';
    return [
      data.policyFailure && callout('bad', 'The scheduling policy has failed', data.policyFailure, 'policy'),
      h('.filters',
        choices('Resource', 'resource', resources),
        labels.length > 1 && choices('Node label', 'label', labels.map((label) => [label, label || 'No label'])),
        h('.legend', key.map(([tone, text]) => h('span', { class: tone }, text)))),
      h('.card', rows, note && h('p.pager.note', note)),
    ];
  }

  return {
    title: () => 'Queues',
    concerns: (type) => type === 'application',
    load: () => get('queues'),
    view: (data) => [heading('Queues', data && `Under the ${data.policy} policy`, search()), data && tree(data)],
  };
}
