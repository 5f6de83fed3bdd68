import type { Kernel } from '../nodes.ts';
import { checkBarriers } from './missed-barriers.ts';
import { validateForm } from './validate-form.ts';

/**
 * Throws a `KernelError` unless the kernel is well formed. `locate` gives the place to blame when
 * the statement at fault records none.
 */
export function validate(kernel: Kernel, locate?: () => string | undefined): void {
  validateForm(kernel, locate);
  checkBarriers(kernel, locate);
}
