import { h } from './dom.js';
import { clock } from './format.js';

const LEAST_SPAN_MILLIS = 60000;

/** A round number that is no less, and whose half is round too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return (power > 1 ? [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10] : [2, 4, 6, 8, 10]).find((step) => step * power >= value) * power;
}

/**
 * Returns the view of a chart of the cluster's history. Series are {column, name, tone}. The legend
 * reads out the latest point, or the one under the pointer or the arrow keys.
 */
export function chart({ title, series, format, axis = format, most, redraw }) {
  let pickedTime;
  const pick = (time) => {
    pickedTime = time;
    redraw();
  };
  return (history) => {
    const times = history.time;
    const end = times.at(-1) ?? Date.now();
    const span = Math.min(history.spanMs, Math.max(LEAST_SPAN_MILLIS, end - (times[0] ?? end)));
    const top = most ?? roundUp(Math.max(0, ...series.flatMap(({ column }) => history[column])));
    const x = (index) => (100 * (1 - (end - times[index]) / span)).toFixed(2);
    const y = (value) => (100 * (1 - value / top)).toFixed(2);
    const isPicked = pickedTime !== undefined && times.length > 0;
    const after = isPicked ? times.findIndex((time) => time >= pickedTime) : -1;
    const at = after < 0 ? times.length - 1 : after;

    const lines = times.length > 0 && series.toReversed().map(({ column, tone }) => {
      const points = history[column].map((value, index) => `${x(index)} ${y(value)}`).join('L');
      return [
        h('path.area', { class: tone, d: `M${x(0)} 100L${points}V100Z` }),
        h('path.line', { class: tone, d: `M${points}` }),
      ];
    });
    const plot = {
      tabindex: 0,
      role: 'img',
      'aria-label': `${title} over time. The arrow keys move through it.`,
      onpointermove(event) {
        const { left, width } = event.currentTarget.getBoundingClientRect();
        pick(end - span * (1 - (event.clientX - left) / width));
      },
      onpointerleave: () => pick(undefined),
      onblur: () => pickedTime !== undefined && pick(undefined),
      onkeydown({ key, shiftKey }) {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key] * (shiftKey ? 10 : 1);
        if (step) pick(times[Math.max(0, Math.min(times.length - 1, at + step))]);
      },
    };
    return h('section.card.chart', { key: title },
      h('.card-head', h('h2', title), isPicked && h('span.note', clock(times[at]))),
      h('.legend', { 'aria-live': isPicked && 'polite' }, series.map(({ column, name, tone }) =>
        h('span', { class: tone }, `${name} `, h('b', format(history[column][at] ?? 0))))),
      h('.frame',
        h('.y-axis', [top, top / 2, 0].map((value) => h('span', axis(value)))),
        h('.plot', plot,
          h('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' },
            lines,
            isPicked && h('line.cursor', { x1: x(at), x2: x(at), y1: 0, y2: 100 }))),
        h('.x-axis', [1, 0.5, 0].map((back) => h('span', clock(end - back * span, span < 900000))))));
  };
}
