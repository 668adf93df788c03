// A cell for each node and a block for each rack, on one canvas, so that 50,000 nodes draw at once.

import { element, h } from './dom.js';

const SHADES = 8;
const LABEL_HEIGHT = 18;
const MOST_LABELS = 1500;

/** The width of a cell with its gap, for up to so many nodes. */
const PITCHES = [[40, 46], [300, 26], [2500, 15], [15000, 9], [Infinity, 6]];

function layOut(racks, width) {
  const total = racks.reduce((sum, rack) => sum + rack.nodes.length, 0);
  const pitch = PITCHES.find(([most]) => total <= most)[1];
  const label = racks.length <= MOST_LABELS ? LABEL_HEIGHT : 0;
  const gap = label ? Math.max(10, Math.round(pitch / 2)) : 2;
  const across = Math.max(1, Math.floor(width / pitch));
  const typical = racks.map((rack) => rack.nodes.length).sort((a, b) => a - b)[racks.length >> 1];
  const blocks = [];
  const cells = [];
  let [x, y, lineHeight] = [0, 0, 0];
  for (const { name, nodes } of racks) {
    // Racks of about one size get one width, so that they line up.
    const size = nodes.length <= 1.5 * typical ? typical : nodes.length;
    const columns = Math.min(across, racks.length === 1 ? size : Math.ceil(Math.sqrt(size * 1.6)));
    const blockWidth = Math.max(columns * pitch, label ? (total <= 300 ? 110 : 64) : 0);
    if (x > 0 && x + blockWidth > width) [x, y, lineHeight] = [0, y + lineHeight + gap, 0];
    blocks.push({ name, x, y, width: blockWidth });
    nodes.forEach((node, index) =>
      cells.push({ node, x: x + (index % columns) * pitch, y: y + label + Math.floor(index / columns) * pitch }));
    lineHeight = Math.max(lineHeight, label + Math.ceil(nodes.length / columns) * pitch);
    x += blockWidth + gap;
  }
  return { blocks: label ? blocks : [], cells, pitch, side: pitch - Math.ceil(pitch / 12), height: y + lineHeight };
}

/** Takes how to describe a node, and what to do with one that is opened. */
export function heatMap(describe, open) {
  let map;
  let picked;
  let show;

  const cellOf = (id) => map?.cells.find((cell) => cell.node.id === id);
  const under = ({ offsetX, offsetY }) =>
    map?.cells.find(({ x, y }) => offsetX >= x && offsetX < x + map.pitch && offsetY >= y && offsetY < y + map.pitch);

  function pick(cell) {
    picked = cell?.node.id;
    ring.hidden = tip.hidden = !cell;
    canvas.style.cursor = cell ? 'pointer' : '';
    if (!cell) return;
    ring.style.cssText = `left:${cell.x}px;top:${cell.y}px;width:${map.side}px;height:${map.side}px`;
    const text = describe(cell.node);
    if (tip.textContent !== text) tip.textContent = text;
    tip.style.cssText = `left:${Math.max(0, Math.min(cell.x, frame.clientWidth - tip.offsetWidth))}px;top:${cell.y + map.pitch + 6}px`;
  }

  function neighbour(from, key) {
    if (key === 'ArrowLeft' || key === 'ArrowRight') return map.cells[map.cells.indexOf(from) + (key === 'ArrowLeft' ? -1 : 1)];
    const distance = (cell) => 100 * Math.abs(cell.y - from.y) + 101 * Math.abs(cell.x - from.x);
    const beyond = map.cells.filter((cell) => (key === 'ArrowUp' ? cell.y < from.y : cell.y > from.y));
    return beyond.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best), beyond[0]);
  }

  const canvas = element(h('canvas', {
    id: 'map', tabindex: 0, role: 'application',
    'aria-label': 'The nodes by rack. The arrow keys move among them, and Enter opens one.',
    onpointermove: (event) => pick(under(event)),
    onpointerleave: () => pick(undefined),
    onblur: () => pick(undefined),
    onfocus: () => pick(cellOf(picked) ?? map?.cells[0]),
    onclick: (event) => under(event) && open(under(event).node),
    onkeydown(event) {
      const from = cellOf(picked) ?? map?.cells[0];
      if (from && event.key === 'Enter') open(from.node);
      if (!from || !event.key.startsWith('Arrow') || event.altKey) return;
      event.preventDefault();
      pick(neighbour(from, event.key) ?? from);
      tip.scrollIntoView({ block: 'nearest' });
    },
  }));
  const ring = element(h('span.ring', { hidden: true }));
  const tip = element(h('p.tip', { hidden: true, role: 'status' }));
  const frame = element(h('.heat', canvas, ring, tip));

  function paint() {
    const { racks, heat, ailment, isFound } = show;
    const width = frame.clientWidth;
    if (!width) return;
    map = layOut(racks, width);
    const scale = Math.min(devicePixelRatio, 16000 / map.height);
    Object.assign(canvas, { width: width * scale, height: map.height * scale });
    canvas.style.height = `${map.height}px`;
    const style = getComputedStyle(frame);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const shades = Array.from({ length: SHADES + 1 }, (unused, shade) => colour(`heat-${shade}`));
    const tones = { bad: colour('bad'), wait: colour('wait'), idle: colour('idle') };
    const pen = canvas.getContext('2d');
    pen.scale(scale, scale);
    pen.font = `11px ${style.fontFamily}`;
    pen.fillStyle = colour('muted');
    for (const block of map.blocks) pen.fillText(fitted(pen, block.name, block.width), block.x, block.y + 12);
    pen.strokeStyle = colour('card');
    pen.lineWidth = Math.max(1, map.side / 14);
    for (const { node, x, y } of map.cells) {
      const tone = ailment(node);
      pen.globalAlpha = isFound(node) ? 1 : 0.15;
      pen.fillStyle = tone ? tones[tone] : shades[Math.ceil(heat(node) * SHADES)];
      paintCell(pen, x, y, map.side, tone);
    }
    pick(cellOf(picked));
  }

  return (next) => {
    show = next;
    // It needs its width, so it must be in the document first.
    queueMicrotask(paint);
    return frame;
  };
}

/** A node that is out of service is struck through, so that colour is not the only sign. */
function paintCell(pen, x, y, side, isStruck) {
  if (side < 12) {
    pen.fillRect(x, y, side, side);
  } else {
    pen.beginPath();
    pen.roundRect(x, y, side, side, side / 6);
    pen.fill();
  }
  if (isStruck) {
    pen.beginPath();
    pen.moveTo(x + side / 4, y + (3 * side) / 4);
    pen.lineTo(x + (3 * side) / 4, y + side / 4);
    pen.stroke();
  }
}

/** Racks' names differ at their ends, so it is the start that goes. */
function fitted(pen, name, width) {
  if (pen.measureText(name).width <= width) return name;
  let end = name.slice(-Math.ceil(width / 4));
  while (end.length > 1 && pen.measureText(`…${end}`).width > width) end = end.slice(1);
  return `…${end}`;
}
