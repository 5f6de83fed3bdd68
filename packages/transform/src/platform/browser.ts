import * as parser from '@babel/parser';

export const loadParser = (): typeof parser => parser;
