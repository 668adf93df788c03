import { get, go, nodeUrl, query } from './api.js';
import { h } from './dom.js';
import { count, decimal, memory, percent, plural, share } from './format.js';
import { heatMap } from './heatmap.js';
import { badge, card, choices, empty, heading, meter, pager, searchBox, table, toneOf } from './widgets.js';

const PER_PAGE = 50;
const WORDS = { DECOMMISSIONING: 'draining', DECOMMISSIONED: 'drained', SHUTDOWN: 'shut down' };
const MEASURES = [
  ['memory', 'Memory allocated', (node) => share(node.usedMb, node.totalMb)],
  ['vcores', 'Vcores allocated', (node) => share(node.usedVcores, node.totalVcores)],
  ['memory-in-use', 'Memory in use', (node) => share(node.inUseMb, node.totalMb)],
  ['cpu-in-use', 'CPU in use', (node) => share(node.millicores / 1000, node.totalVcores)],
];

const wordFor = (state) => WORDS[state] ?? state.toLowerCase();
const ailment = (node) => node.state !== 'running' && toneOf(node.state);

export const nodeBadge = (state) => (wordFor(state) === 'running' ? badge('running', 'good') : badge(wordFor(state)));

export const useOf = (used, total, format, tone) =>
  h('span.progress', meter(share(used, total), tone), `${format(used)} of ${format(total)}`);

const describe = (node) => [
  node.id,
  [node.rack, node.label, node.state].filter(Boolean).join(' · '),
  `${memory(node.usedMb)} of ${memory(node.totalMb)}, ${count(node.usedVcores)} of ${plural(node.totalVcores, 'vcore')}`,
  `${plural(node.containers, 'container')}, using ${memory(node.inUseMb)} and ${decimal(node.millicores / 1000)} cores`,
].join('\n');

export function nodesPage() {
  const search = searchBox('Host, rack, label or state');
  const map = heatMap(describe, (node) => go(nodeUrl(node.id)));
  return {
    title: () => 'Nodes',
    concerns: (type) => type === 'node',
    async load() {
      const { racks } = await get('nodes');
      const order = new Intl.Collator('en', { numeric: true });
      return racks.sort((a, b) => order.compare(a.name, b.name)).map(({ name, nodes }) => ({
        name,
        nodes: nodes.map(([id, state, label, containers, usedMb, totalMb, usedVcores, totalVcores, inUseMb, millicores]) =>
          ({ id, rack: name, state: wordFor(state), label, containers, usedMb, totalMb, usedVcores, totalVcores, inUseMb, millicores })),
      }));
    },
    view(racks) {
      const nodes = racks?.flatMap((rack) => rack.nodes);
      const top = heading('Nodes', nodes?.length > 0 && `${plural(nodes.length, 'node')} in ${plural(racks.length, 'rack')}`, search());
      if (!racks) return top;
      if (!nodes.length) {
        return [top, h('.card', empty('No node has registered', 'Start a NodeManager on each machine, with this cluster’s configuration:', 'heddle nm'))];
      }
      const words = (query().q ?? '').toLowerCase().split(/\s+/).filter(Boolean);
      const isFound = (node) => words.every((word) => `${node.id} ${node.rack} ${node.label} ${node.state}`.toLowerCase().includes(word));
      const heat = (MEASURES.find(([name]) => name === query().colour) ?? MEASURES[0])[2];
      return [
        top,
        h('.filters', choices('Colour by', 'colour', MEASURES.map(([name, text]) => [name, text])), legend(nodes)),
        h('.card.padded', map({ racks, heat, ailment, isFound })),
        list(nodes.filter(isFound)),
      ];
    },
  };
}

function legend(nodes) {
  const counts = new Map();
  for (const { state } of nodes.filter(ailment)) counts.set(state, (counts.get(state) ?? 0) + 1);
  return h('.legend',
    [...counts].map(([state, number]) =>
      h('a.quiet', { key: state, class: toneOf(state), href: `/ui/nodes?q=${encodeURIComponent(state)}` }, `${count(number)} ${state}`)),
    h('.scale', percent(0), h('i'), percent(1)));
}

/** Those in trouble come first. */
function list(nodes) {
  if (!nodes.length) return h('.card', empty('No node matches', h('a', { href: '/ui/nodes' }, 'Clear the search')));
  const urgency = (node) => ({ bad: 0, wait: 1, idle: 3 })[ailment(node)] ?? 2;
  const pages = Math.ceil(nodes.length / PER_PAGE);
  const page = Math.max(1, Math.min(pages, parseInt(query().page, 10) || 1));
  const shown = nodes.sort((a, b) => urgency(a) - urgency(b)).slice((page - 1) * PER_PAGE, page * PER_PAGE);
  return card('List', null, table([
    { title: 'Node', class: 'wide', cell: (node) => h('a', { href: nodeUrl(node.id), 'data-row': true }, node.id) },
    { title: 'State', cell: (node) => nodeBadge(node.state) },
    { title: 'Rack', cell: (node) => h('span.clip', node.rack) },
    { title: 'Label', cell: (node) => node.label },
    { title: 'Containers', class: 'number', cell: (node) => count(node.containers) },
    { title: 'Memory', cell: (node) => useOf(node.usedMb, node.totalMb, memory, 'busy') },
    { title: 'Vcores', cell: (node) => useOf(node.usedVcores, node.totalVcores, count, 'second') },
  ], shown, (node) => node.id), pager(page, pages, plural(nodes.length, 'node')));
}
