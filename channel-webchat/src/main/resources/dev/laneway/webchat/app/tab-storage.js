/**
 * Reads a value that survives a reload of this tab.
 * @template T
 * @param {string} key
 * @param {T} defaultValue
 * @returns {T}
 */
export const loadValue = (key, defaultValue) =>
  JSON.parse(sessionStorage.getItem(`laneway.${key}`) ?? "null") ?? defaultValue;

/**
 * Stores `value`, or removes it if it is undefined. Returns false if it exceeds the storage quota.
 * @param {string} key
 * @param {unknown} value
 */
export function saveValue(key, value) {
  sessionStorage.removeItem(`laneway.${key}`);
  try {
    if (value !== undefined) sessionStorage.setItem(`laneway.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
