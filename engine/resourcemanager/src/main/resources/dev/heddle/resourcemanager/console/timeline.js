import { here } from './api.js';
import { h } from './dom.js';
import { capital, duration, shortId } from './format.js';
import { toneOf } from './widgets.js';

/** A bar for each container, in the first lane that is free when it starts. */
export function timeline({ app, containers, containerCount, now }, chosen) {
  const sorted = containers.toSorted((a, b) => a.startedTime - b.startedTime);
  const begin = containers.length < containerCount ? sorted[0].startedTime : Math.min(app.startedTime, sorted[0].startedTime);
  const span = Math.max(1, ...sorted.map((it) => (it.finishedTime || now) - begin));
  const freeAt = [];
  const placed = sorted.map((it) => {
    const free = freeAt.findIndex((time) => time <= it.startedTime);
    const lane = free < 0 ? freeAt.length : free;
    freeAt[lane] = it.finishedTime || Infinity;
    return { it, lane };
  });
  const pitch = Math.max(3, Math.min(16, Math.floor(200 / freeAt.length)));
  const outcomes = new Set(containers.map((it) => it.outcome));
  return h('.timeline',
    h('.legend', ['granted', 'running', 'succeeded', 'failed', 'preempted', 'ended'].filter((it) => outcomes.has(it))
      .map((outcome) => h('span', { class: toneOf(outcome) }, capital(outcome)))),
    // The list of containers has the same links for the keyboard.
    h('.lanes', { 'aria-hidden': 'true', tabindex: -1 }, h('div', { style: `height:${pitch * freeAt.length}px` }, placed.map(({ it, lane }) => {
      const took = (it.finishedTime || now) - it.startedTime;
      return h('a', {
        key: it.containerId,
        class: `${toneOf(it.outcome)}${it.containerId === chosen ? ' chosen' : ''}`,
        href: here({ container: it.containerId, file: null }),
        tabindex: -1,
        title: `${shortId(it.containerId)} on ${it.nodeId}: ${it.outcome}, ${duration(took)}`,
        style: `left:${(100 * (it.startedTime - begin)) / span}%;width:calc(${(100 * took) / span}% - 1px);top:${lane * pitch}px;height:${pitch - Math.ceil(pitch / 5)}px`,
      });
    }))),
    h('.x-axis', [0, 0.25, 0.5, 0.75, 1].map((part) => h('span', duration(begin - app.startedTime + part * span)))));
}
