const MOST_REMEMBERED = 64;

/** What `make` gave for this key, if that was lately. The oldest entry makes room. */
export function remembered<T>(recent: Map<string, T>, key: string, make: () => T): T {
  let value = recent.get(key);
  if (value === undefined) {
    if (recent.size === MOST_REMEMBERED) recent.delete(recent.keys().next().value!);
    recent.set(key, (value = make()));
  }
  return value;
}
