/** Strings become text nodes here, and nothing in the playground writes HTML. */
export type Child = Node | string | false | undefined;

type Tags = HTMLElementTagNameMap;

export function element<T extends keyof Tags>(
  tag: T,
  properties: Partial<Tags[T]> | string = {},
  ...children: Child[]
): Tags[T] {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === 'string' ? { className: properties } : properties);
  fill(node, ...children);
  return node;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function view(title: string, lead: string, ...children: Child[]): HTMLElement {
  return element('section', {}, element('h2', {}, title), element('p', 'lead', lead), ...children);
}

/** Each cell knows its column's name, for narrow screens, where a row becomes a card. */
export function table(head: readonly string[], rows: readonly (readonly Child[])[]): HTMLElement {
  const cellOf = (content: Child, column: number): HTMLElement => {
    const cell = element('td', {}, element('div', {}, content));
    cell.dataset.column = head[column];
    return cell;
  };
  return element(
    'table',
    'report',
    element('thead', {}, element('tr', {}, ...head.map((name) => element('th', {}, name)))),
    element('tbody', {}, ...rows.map((row) => element('tr', {}, ...row.map(cellOf)))),
  );
}

export function list(items: readonly string[], className = 'notes'): HTMLElement {
  return element('ul', className, ...items.map((item) => element('li', {}, item)));
}

export function badge(text: string, tone: 'good' | 'bad' | 'warn' | 'plain'): HTMLElement {
  return element('span', `badge ${tone}`, text);
}
