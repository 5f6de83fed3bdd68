/** All that the jobs may take from the packages below them: see tsconfig.libraries.json. */
export * from 'isobit';
export * from 'isobit/interop';
