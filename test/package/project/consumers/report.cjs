const work = require('./work.cjs');

/** Prints how the work went, with the number of threads that it started. */
module.exports = async function report(isobit) {
  let workers = 0;
  process.on('worker', () => workers++);
  console.log(JSON.stringify({ ...(await work(isobit, process.argv[2])), workers }));
};
