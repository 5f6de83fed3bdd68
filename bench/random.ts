export { seededRandom } from '@isobit/engine';
