import { appUrl, get, put } from './api.js';
import { h } from './dom.js';
import { count, decimal, duration, memory, plural, visible } from './format.js';
import { nodeBadge, useOf } from './nodes.js';
import { badge, callout, card, confirm, empty, facts, heading, table } from './widgets.js';

export function nodePage({ id, reload }) {
  const setState = (state) => put(`nodes/${encodeURIComponent(id)}/state`, { state }).then(reload);
  const drain = () => confirm({
    title: 'Drain this node?',
    text: `${id} will get no new containers. Those that it has will run to their end.`,
    verb: 'Drain',
    deed: () => setState('DECOMMISSIONING'),
  });
  const resume = () => confirm({
    title: 'Resume this node?', text: `${id} will get containers again.`, verb: 'Resume', deed: () => setState('RUNNING'),
  });
  return {
    title: () => id,
    concerns: (type, event) => type === 'node' && event.id === id,
    load: () => get(`nodes/${encodeURIComponent(id)}`),
    view(data) {
      if (!data) return null;
      const { node, containers, now } = data;
      const isDrained = node.state.startsWith('DECOMMISSION');
      const use = node.resourceUtilization;
      const extras = (resource) => resource.resourceInformations?.resourceInformation ?? [];
      return [
        heading([h('span.clip', node.id), nodeBadge(node.state)], `In rack ${node.rack}`,
          data.mayDrain && h('button.button', { id: 'drain', onclick: isDrained ? resume : drain }, isDrained ? 'Resume' : 'Drain')),
        node.healthReport && callout(node.state === 'UNHEALTHY' ? 'bad' : 'idle', 'Health report', visible(node.healthReport), 'health'),
        facts(
          ['Memory allocated', useOf(node.usedMemoryMB, node.totalResource.memory, memory, 'busy')],
          ['Vcores allocated', useOf(node.usedVirtualCores, node.totalResource.vCores, count, 'second')],
          ...extras(node.totalResource).map(({ name, value }) =>
            [name, useOf(extras(node.usedResource).find((it) => it.name === name)?.value ?? 0, value, count, 'busy')]),
          ['In use', `${memory(use.aggregatedContainersPhysicalMemoryMB)}, ${decimal(use.containersCPUUsage)} cores`],
          ['Label', node.nodeLabels?.join(', ')],
          ['Last heard', `${duration(now - node.lastHealthUpdate)} ago`],
          ['Clock skew', Math.abs(node.clockSkewMs) >= 1000 && duration(Math.abs(node.clockSkewMs))],
          ['Policing', node.policing]),
        card('Containers',
          h('span.note', containers.length < node.numContainers ? `${count(containers.length)} of ${count(node.numContainers)} are shown` : plural(node.numContainers, 'container')),
          containers.length ? containerTable(containers) : empty(node.numContainers ? 'You may view none of its containers' : 'It has no containers')),
      ];
    },
  };
}

const containerTable = (containers) => table([
  {
    title: 'Application', class: 'wide',
    cell: (it) => h('a.named', { href: appUrl(it.app, it.containerId), 'data-row': true },
      h('span.clip', visible(it.name) || it.app), h('span.id', it.containerId)),
  },
  { title: 'State', cell: (it) => badge(it.outcome) },
  { title: 'User', cell: (it) => h('span.clip', it.user) },
  { title: 'Memory', class: 'number', cell: (it) => memory(it.allocatedMB) },
  { title: 'Vcores', class: 'number', cell: (it) => count(it.allocatedVCores) },
  { title: 'Elapsed', class: 'number', cell: (it) => duration(it.elapsedTime) },
], containers, (it) => it.containerId);
