import isobit from 'isobit/plugin';
import { defineConfig } from 'vite';

export default defineConfig({ plugins: [isobit.vite()] });
