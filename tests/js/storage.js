// Stand-ins for the browser's two storages.

/** As in a browser, the stored keys are the object's own properties. `capacity` is for all values together. */
export class FakeStorage {
  #capacity = Infinity;
  limit(capacity) {
    this.#capacity = capacity;
    return this;
  }
  getItem(key) {
    return this[key] ?? null;
  }
  setItem(key, value) {
    const size = Object.values({ ...this, [key]: value }).join("").length;
    if (size > this.#capacity) throw new DOMException("Full", "QuotaExceededError");
    this[key] = value;
  }
  removeItem(key) {
    delete this[key];
  }
}

export const defineStorage = (name, get) => Object.defineProperty(globalThis, name, { get, configurable: true });

export function emptyStorages() {
  for (const name of ["localStorage", "sessionStorage"]) {
    const storage = new FakeStorage();
    defineStorage(name, () => storage);
  }
}
