import vm from 'node:vm';

/** Node's own loader, for a sandbox such as Jest's, which has none for ES modules. */
function importOutsideSandbox(name: string): Promise<unknown> {
  return vm.runInThisContext('(name) => import(name)', {
    filename: import.meta.url,
    importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  })(name);
}

/** Imports a package from where it is installed, for those that bundlers break, such as native ones. */
export function importInstalled<T>(name: string): Promise<T> {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ name).catch((error) => {
    if (!/Cannot use import statement|require\(\) of ES Module|Must use import/.test(error.message))
      throw error;
    return importOutsideSandbox(name);
  });
}
