const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const tenths = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const count = (number) => whole.format(number);
export const decimal = (number) => (number < 100 ? tenths : whole).format(number);
export const short = (number) => compact.format(number);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const share = (part, all) => (all > 0 ? Math.min(1, part / all) : 0);

/** Only nothing is 0%, and only everything is 100%. */
export function percent(fraction) {
  if (fraction > 0 && fraction < 0.005) return '<1%';
  return `${fraction < 1 ? Math.min(99, Math.round(100 * fraction)) : 100}%`;
}

export function bytes(amount) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, amount)) / 10));
  return `${decimal(amount / 1024 ** power)} ${units[power]}`;
}

export const memory = (mb) => (mb ? bytes(mb * 2 ** 20) : '0 GB');

export function duration(millis) {
  const seconds = Math.max(0, Math.floor(millis / 1000));
  if (millis < 10000) return `${tenths.format(Math.max(0, millis) / 1000)} s`;
  if (seconds < 60) return `${seconds} s`;
  const pair = (amount, per, large, small) => `${Math.floor(amount / per)} ${large}${amount % per ? ` ${amount % per} ${small}` : ''}`;
  if (seconds < 3600) return pair(seconds, 60, 'min', 's');
  if (seconds < 86400) return pair(Math.floor(seconds / 60), 60, 'h', 'min');
  return pair(Math.floor(seconds / 3600), 24, 'd', 'h');
}

const two = (number) => String(number).padStart(2, '0');

/** In the browser's time zone. */
export function clock(time, withSeconds = true) {
  const date = new Date(time);
  return `${two(date.getHours())}:${two(date.getMinutes())}${withSeconds ? `:${two(date.getSeconds())}` : ''}`;
}

/** With the date, unless that is today's. */
export function moment(time) {
  const date = new Date(time);
  if (date.toDateString() === new Date().toDateString()) return clock(time);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${clock(time, false)}`;
}

/** The server's messages begin in lower case, and have no stop. */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith('.') ? '' : '.');

/** A container's attempt and number. */
export const shortId = (id) => id.split('_').slice(-2).join('_');

export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();

/** Drops a terminal's colour codes, and shows the characters that would hide or reorder text. */
export const visible = (text) =>
  text
    .replace(/\x1b\[[0-9;]*[mK]/g, '')
    .replace(/\r\n?/g, '\n')
    .replace(/[\x00-\x08\x0b-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)))
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, '\ufffd');
