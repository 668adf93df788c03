// Pages describe what they want with h(), and patch() changes the document to match, so that focus,
// selection and scrolling survive each update. A string only ever becomes a text node.

const SVG = new Set(['svg', 'path', 'line', 'circle']);
const described = new WeakMap();

/** h('a.one.two', {href}, ...children). A child may be text, a description, a list, a Node or nothing. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const given = children[0];
  const hasProps = given?.constructor === Object && !given.tag;
  const props = hasProps ? { ...children.shift() } : {};
  props.class = [...classes, props.class].filter(Boolean).join(' ') || null;
  return { tag: tag || 'div', props, children };
}

export function patch(parent, children) {
  const wanted = [children].flat(Infinity).filter((child) => child || child === 0);
  const keyed = new Map();
  const others = new Map();
  for (const node of parent.childNodes) {
    const was = described.get(node);
    if (was?.props?.key !== undefined) keyed.set(was.props.key, node);
    else if (was) (others.get(kind(was)) ?? others.set(kind(was), []).get(kind(was))).push(node);
  }
  const nodes = wanted.map((child) => {
    if (child instanceof Node) return child;
    const key = child.props?.key;
    return update(key === undefined ? others.get(kind(child))?.shift() : keyed.get(key), child);
  });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** An element that its owner keeps and changes by itself. */
export function element(description) {
  const node = update(undefined, description);
  described.delete(node);
  return node;
}

const kind = (child) => (child.tag ? `${child.tag}.${child.props.class?.split(' ')[0]}` : 'text');

function update(old, child) {
  if (!child.tag) {
    const text = old ?? document.createTextNode('');
    if (text.data !== String(child)) text.data = child;
    described.set(text, {});
    return text;
  }
  const node = old ?? create(child.tag);
  const before = described.get(node)?.props ?? {};
  for (const name of Object.keys({ ...before, ...child.props })) {
    if (before[name] !== child.props[name]) set(node, name, child.props[name]);
  }
  described.set(node, child);
  patch(node, child.children);
  return node;
}

const create = (tag) =>
  SVG.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);

function set(node, name, value) {
  if (name === 'key') return;
  if (name.startsWith('on')) node[name] = value ?? null;
  else if (name === 'style') node.style.cssText = value ?? '';
  else if (value === null || value === undefined || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? '' : value);
}
