/** An element that the markup is known to have. @param {string} selector @param {ParentNode} within */
export function $(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/** @param {string} selector */
export function $$(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {string} selector */
export function $select(selector) {
  return /** @type {HTMLSelectElement} */ ($(selector));
}

/** @param {string} selector */
export function fromTemplate(selector) {
  const template = /** @type {HTMLTemplateElement} */ ($(selector));
  return /** @type {HTMLElement} */ (document.importNode(template.content, true).firstElementChild);
}

/** @param {string} tag @param {object} properties @param {...(Node | string)} children */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Writing the same text again would clear the reader's selection, and make a screen reader repeat it.
 * @param {Element} node @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Likewise for children. @param {Element} parent @param {Element[]} children */
export function setChildren(parent, children) {
  for (const extra of [...parent.children].slice(children.length)) extra.remove();
  children.forEach((child, at) => {
    const old = parent.children[at];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
}

/**
 * Filling a list again would close it under the user's hand, and forget the letters typed into it.
 * @param {HTMLSelectElement} select @param {HTMLElement[]} options @param {string} value
 */
export function fillSelect(select, options, value) {
  const same = select.children.length === options.length && options.every((option, at) => option.isEqualNode(select.children[at]));
  if (!same) select.replaceChildren(...options);
  if (select.value !== value) select.value = value;
}

/** @param {Element} node @param {string} name @param {string | number | boolean} value */
export function setAttribute(node, name, value) {
  if (node.getAttribute(name) !== String(value)) node.setAttribute(name, String(value));
}
