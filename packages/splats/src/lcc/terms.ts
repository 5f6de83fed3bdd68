/** What XGRIDS requires a product that uses LCC to show, and to pass on with the data. */
export const LCC_NOTICE = {
  attribution: 'Data Organization Format originated from XGRIDS',
  link: 'https://github.com/xgrids/LCCWhitepaper',
  terms:
    'LCC is used and distributed under authorization from XGRIDS, as its white paper sets out, ' +
    'and XGRIDS or its affiliates keep all rights in the format. Without written consent from ' +
    'XGRIDS, it may not be used to train or fine-tune AI models that compete with XGRIDS.',
} as const;
