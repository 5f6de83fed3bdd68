import { register } from '@isobit/transform/register';

register();
