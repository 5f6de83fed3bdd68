/** What `work.cjs` gives wherever it runs. The digest is the first example of FIPS 180. */
export const RIGHT = {
  isRight: true,
  digestOfAbc: 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
};
