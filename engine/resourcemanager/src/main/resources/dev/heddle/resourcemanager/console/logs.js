import { get, here, nodeUrl, query } from './api.js';
import { element, h } from './dom.js';
import { bytes, memory, plural, visible } from './format.js';
import { badge } from './widgets.js';

const POLL_MILLIS = 1000;
const KEPT_CHARACTERS = 400000;

/** Follows one log at a time. It scrolls with the log for as long as the reader stays at its end. */
export function logView(application, redraw) {
  const pane = element(h('pre.log', { id: 'log', tabindex: 0, 'aria-label': 'The log' }));
  let current;

  function append(node) {
    const isAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 30;
    pane.append(node);
    current.characters += node.textContent.length;
    while (current.characters > KEPT_CHARACTERS && pane.childNodes.length > 1) {
      current.characters -= pane.firstChild.textContent.length;
      pane.firstChild.remove();
    }
    if (isAtEnd) pane.scrollTop = pane.scrollHeight;
  }

  function take(log, answer) {
    let data = Uint8Array.from(atob(answer.data), (character) => character.charCodeAt(0));
    if (answer.skipped > 0) {
      const partLine = data.indexOf(10) + 1;
      data = data.subarray(partLine);
      log.decoder = new TextDecoder();
      log.held = '';
      append(element(h('span.skipped', `${bytes(answer.skipped + partLine)} are left out here. “heddle app logs” prints all that is kept.`)));
    }
    const text = log.held + log.decoder.decode(data, { stream: answer.state !== 'ENDED' });
    // The rest of a line's end or of a colour code may come with the next piece.
    log.held = answer.state === 'ENDED' ? '' : (/(\r|\x1b(\[[0-9;]{0,20})?)$/.exec(text.slice(-24))?.[0] ?? '');
    const whole = text.slice(0, text.length - log.held.length);
    if (whole) append(document.createTextNode(visible(whole)));
    Object.assign(log, { offset: answer.offset, files: answer.files, state: answer.state, problem: null });
  }

  async function poll(log) {
    if (log === current && !document.hidden) {
      const path = `apps/${encodeURIComponent(application)}/logs/${encodeURIComponent(log.container)}`;
      const answer = await get(path, { file: log.file, offset: log.offset }).catch((refusal) => refusal);
      if (log !== current) return;
      if (answer instanceof Error) log.problem = answer;
      else take(log, answer);
      redraw();
    }
    if (log === current && log.state !== 'ENDED') setTimeout(poll, (log.problem ? 2 : 1) * POLL_MILLIS, log);
  }

  function silence(report) {
    if (report?.containerState === 'NEW') return 'It has been granted, and has not been started.';
    if (current.problem) return `The log cannot be read: ${current.problem.message}.`;
    if (current.state === 'ABSENT') return 'Its node has no logs of it: it never started, or they have expired.';
    if (!current.state) return '';
    return current.state === 'ENDED' ? `It wrote nothing to ${current.file}.` : `Nothing in ${current.file} yet.`;
  }

  return {
    stop() {
      current = undefined;
    },

    /** The report is missing for a container that is not among the latest. */
    view(container, report) {
      const file = query().file ?? 'stdout';
      if (current?.container !== container || current.file !== file) {
        const files = current?.container === container ? current.files : [];
        current = { container, file, files, offset: 0, characters: 0, held: '', decoder: new TextDecoder() };
        pane.replaceChildren();
        poll(current);
      }
      const sizes = new Map([['stdout'], ['stderr'], ...current.files.map(({ name, size }) => [name, size])]);
      const isFollowing = current.state === 'OPEN' && !current.problem;
      pane.dataset.silence = silence(report);
      return h('.logs',
        h('.card-head',
          h('h2.id', container),
          report && badge(report.outcome),
          report && h('span.note.tools',
            report.containerState === 'COMPLETE' && `Exit status ${report.containerExitStatus} · `,
            `${memory(report.allocatedMB)}, ${plural(report.allocatedVCores, 'vcore')} on`,
            h('a', { href: nodeUrl(report.nodeId) }, report.nodeId))),
        report?.diagnosticsInfo && h('p.said', { class: report.outcome === 'failed' && 'flag bad' }, visible(report.diagnosticsInfo)),
        h('.files',
          h('nav.choices', { 'aria-label': 'Log files' }, [...sizes].map(([name, size]) =>
            h('a', { key: name, href: here({ container, file: name }), 'aria-current': name === file && 'true' },
              visible(name), size > 0 && h('span.tally', bytes(size))))),
          isFollowing && h('span.pulse.good', 'Following'),
          current.problem && current.characters > 0 && h('span.pulse.bad', { title: current.problem.message }, 'Interrupted')),
        pane);
    },
  };
}
