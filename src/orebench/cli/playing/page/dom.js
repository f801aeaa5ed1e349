// Small helpers for building the page. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export const spoken = (name) => name.replaceAll("_", " ");

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}
