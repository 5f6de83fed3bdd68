/** Carries on making a plan, and if that fails, releases what the plan already holds. */
export async function orRelease<R>(work: () => R | Promise<R>, release: () => void): Promise<R> {
  try {
    return await work();
  } catch (error) {
    release();
    throw error;
  }
}
