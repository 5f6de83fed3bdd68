import { complain } from '../errors.ts';
import type { Datum } from '../language/datum.ts';
import type { Place } from './places.ts';

/** What an expression stands for: a value, or a reference that has yet to be read. */
export type Term = Datum | Place;

export const isPlace = (term: Term): term is Place => 'root' in term;

/** The names that one block of a function declares. */
export class Scope {
  readonly #names = new Map<string, Term>();
  readonly #outer: Scope | undefined;

  constructor(outer?: Scope) {
    this.#outer = outer;
  }

  find(name: string): Term | undefined {
    return this.#names.get(name) ?? this.#outer?.find(name);
  }

  declare(name: string, term: Term): void {
    if (this.#names.has(name)) complain(`'${name}' is already declared`);
    this.#names.set(name, term);
  }
}
