/** Hands out shader identifiers that are distinct, legal, and as close to the wanted names as can be. */
export class Names {
  readonly #taken: Set<string>;
  readonly #isReserved: (name: string) => boolean;
  readonly #ending: string;

  /** The `ending` goes on every name but a temporary's. */
  constructor(isReserved: (name: string) => boolean, taken: Iterable<string> = [], ending = '') {
    this.#ending = ending;
    this.#isReserved = isReserved;
    this.#taken = new Set(taken);
  }

  /** Users' text reaches a shader only through here, and only its letters and digits do. */
  claim(wanted: string): string {
    const cleaned = wanted
      .slice(0, 60)
      .replace(/[^A-Za-z0-9]+/g, '_')
      .replace(/^_|_$/g, '');
    const stem = /^(?!(web)?gl(_|$))[a-z]/i.test(cleaned) ? cleaned : `v${cleaned}`;
    let name = stem;
    for (let suffix = 2; this.#taken.has(name) || this.#isReserved(name); suffix++)
      name = `${stem}_${suffix}`;
    this.#taken.add(name);
    return /^t\d+$/.test(name) ? name : name + this.#ending;
  }

  /** Names for one function, which avoid all those claimed so far. */
  nested(): Names {
    return new Names(this.#isReserved, this.#taken, this.#ending);
  }
}
