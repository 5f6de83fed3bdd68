import { greatestDivisor } from '@isobit/ir';
import type { Assignment, Definition } from '../syntax/tree.ts';

/**
 * What translating a shader finds out that changes how its earlier lines should have been
 * translated. Facts only grow, so a shader is translated again until they settle.
 */
export class Facts {
  /** How many axes of the invocation ids are read. */
  axes = 1;
  usesWorkgroups = false;
  showsWorkgroupOrder = false;
  countsWorkgroups = false;
  /** Whether even small uniforms are buffers. The caller says so. */
  bindsUniforms = false;
  #revision = 0;
  readonly #assignments = new Map<Definition, Set<Assignment>>();
  readonly #indexed = new Set<Definition>();
  readonly #strides = new Map<Definition, number>();

  /** Differs whenever something has been learnt. */
  get state(): string {
    return `${this.#revision} ${this.axes} ${this.usesWorkgroups} ${this.showsWorkgroupOrder}`;
  }

  assignmentsTo(variable: Definition): ReadonlySet<Assignment> {
    return this.#assignments.get(variable) ?? new Set();
  }

  noteAssignment(variable: Definition, assignment: Assignment): void {
    const known = this.#assignments.get(variable) ?? new Set();
    if (!known.has(assignment)) this.#revision++;
    this.#assignments.set(variable, known.add(assignment));
  }

  /** Whether one of its arrays or matrices is indexed at run time. */
  isIndexed(variable: Definition): boolean {
    return this.#indexed.has(variable);
  }

  noteIndexed(variable: Definition): void {
    if (!this.isIndexed(variable)) this.#revision++;
    this.#indexed.add(variable);
  }

  /** The largest step in words that divides `step`, and all those given for this variable before. */
  stride(variable: Definition, step: number): number {
    const known = this.#strides.get(variable);
    const stride = greatestDivisor(known ?? step, step);
    if (known !== undefined && known !== stride) this.#revision++;
    this.#strides.set(variable, stride);
    return stride;
  }
}
