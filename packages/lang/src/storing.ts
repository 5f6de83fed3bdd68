let storing = false;

/** Whether a float may be cut to an integer here, as it is on its way into a typed array. */
export const isStoring = (): boolean => storing;

export function store(write: () => void): void {
  const was = storing;
  storing = true;
  try {
    write();
  } finally {
    storing = was;
  }
}
