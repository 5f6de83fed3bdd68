/** A process that runs the long lists of programs on the target that it is given. */
import { moreOfJax, openJax } from './jax.ts';
import { outcomesOn } from './targets.ts';
import { everyKernel } from './tensorflow-kernels.ts';
import { loadGradients, openTensorFlow, trainConvolutions } from './tensorflow.ts';

loadGradients();
const [target] = process.argv.slice(2);
const tensorFlow = await outcomesOn(target, () =>
  openTensorFlow((tf, random) => ({
    training: () => trainConvolutions(tf, random, 6),
    ...everyKernel(tf, random),
  })),
);
const jax = await outcomesOn(target, () => openJax(moreOfJax));
process.send({ tensorFlow, jax }, () => process.exit());
