export * from '@isobit/conformance/testing';
