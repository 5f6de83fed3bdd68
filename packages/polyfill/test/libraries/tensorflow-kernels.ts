/**
 * A call for each kernel that TensorFlow.js registers for WebGPU, under that kernel's name. After a
 * comma, a name says which of the kernel's other shaders the call reaches.
 */

const lowered = (name) => name[0].toLowerCase() + name.slice(1);
const each = (names, call) =>
  Object.fromEntries(names.split(' ').map((name) => [name, () => call(lowered(name), name)]));

function elementWise(tf, random) {
  const [x, positive] = [() => random([5, 7], -0.9, 0.9), () => random([5, 7], 1.1, 4)];
  const whole = (shape = [5, 7]) => tf.cast(random(shape, 1, 5), 'int32');
  const flags = () => tf.greater(x(), 0);
  const odd = () => tf.tensor1d([1, NaN, Infinity, -Infinity, 0]);
  const complex = () => tf.complex(random([2, 12]), random([2, 12]));
  const parts = (z) => [tf.real(z), tf.imag(z)];
  return {
    ...each('Abs Acos Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Expm1', (f) => tf[f](x())),
    ...each('Floor LeakyRelu Neg Relu Round Selu Sigmoid Sign Sin Sinh', (f) => tf[f](x())),
    ...each('Softplus Square Step Tan Tanh OnesLike', (f) => tf[f](x())),
    ...each('Acosh Log Log1p Reciprocal Rsqrt Sqrt', (f) => tf[f](positive())),
    ...each('Add Sub Atan2 Maximum Minimum Prelu SquaredDifference', (f) => tf[f](x(), x())),
    ...each('Equal NotEqual Greater GreaterEqual Less LessEqual', (f) => tf[f](whole(), whole())),
    ...each('LogicalAnd LogicalOr', (f) => tf[f](flags(), flags())),
    ...each('FloorDiv Mod', (f) => [tf[f](tf.mul(whole(), tf.scalar(-7, 'int32')), whole())]),
    'Mod, of floats': () => tf.mod(random([5, 7], -9, 9), positive()),
    'Add, in vectors': () => tf.add(random([8, 16]), random([8, 16])),
    'Add, through workgroup memory': () => tf.add(random([40, 9]), random([9])),
    Multiply: () => tf.mul(random([3, 1, 5]), random([4, 1])),
    'Multiply, complex': () => parts(tf.mul(complex(), complex())),
    RealDiv: () => tf.div(x(), positive()),
    Pow: () => tf.pow(positive(), x()),
    Relu6: () => tf.relu6(random([5, 7], -9, 9)),
    LogicalNot: () => tf.logicalNot(flags()),
    IsFinite: () => tf.isFinite(odd()),
    IsInf: () => tf.isInf(odd()),
    IsNan: () => tf.isNaN(odd()),
    AddN: () => tf.addN([x(), x(), x()]),
    Cast: () => [whole(), tf.cast(whole(), 'float32'), tf.cast(x(), 'bool')],
    ClipByValue: () => [tf.clipByValue(x(), 0, 0.5), tf.clipByValue(random([8]), 0, 0.5)],
    Select: () => tf.where(flags(), x(), x()),
    ZerosLike: () => [tf.zerosLike(x()), x()],
    ...each('Complex Real Imag', () => parts(complex())),
    ComplexAbs: () => tf.abs(complex()),
    ...each('FFT IFFT', (_, name) => parts(tf.spectral[name.toLowerCase()](complex()))),
  };
}

function reductions(tf, random) {
  const x = () => random([3, 150], 0.9, 1.1);
  const counted = (shape) => tf.cast(random(shape, 0, 6), 'int32');
  const ids = (values) => tf.tensor1d(values, 'int32');
  const segments = () => [random([4, 3]), ids([0, 1, 3, 2]), ids([0, 0, 1, 2])];
  const product = (a, b, ...flips) => tf.matMul(random(a), random(b), ...flips);
  return {
    ...each('Sum Mean Prod Min Max ArgMax ArgMin Cumsum Cumprod', (f) => tf[f](x(), 1)),
    ...each('All Any', (f) => tf[f](tf.greater(random([40, 2]), 0), 1)),
    'ArgMax, of short rows': () => tf.argMax(random([9, 5]), 1),
    Softmax: () => tf.softmax(random([3, 150], -4, 4)),
    TopK: () => Object.values(tf.topk(random([2, 40]), 5)),
    SearchSorted: () => tf.searchSorted(tf.tensor1d([-0.5, 0, 0.2, 0.7]), random([9])),
    // Its hash of floats magnifies a driver's rounding, so each row has one likely outcome.
    Multinomial: () => tf.multinomial(tf.mul(tf.oneHot(ids([3, 1]), 5), 30), 6, 3),
    Bincount: () => tf.bincount(counted([50]), random([50]), 6),
    DenseBincount: () => tf.denseBincount(counted([3, 20]), random([3, 20]), 6),
    UnsortedSegmentSum: () => tf.unsortedSegmentSum(random([20, 3]), counted([20]), 6),
    ...each('SparseSegmentMean SparseSegmentSum', (f) => tf.sparse[f](...segments())),
    Einsum: () => tf.einsum('ij,jk->ki', random([3, 4]), random([4, 5])),
    BatchMatMul: () => product([2, 132, 36], [2, 36, 136]),
    'BatchMatMul, of odd sizes, transposed': () => product([37, 131], [133, 37], true, true),
    'BatchMatMul, as a reduction': () => product([3, 70], [70, 5]),
    'BatchMatMul, with a small result': () => product([12, 40], [40, 30]),
    'BatchMatMul, split along its sums': () => product([12, 2000], [2000, 12]),
    _FusedMatMul: () =>
      tf.fused.matMul({
        a: random([20, 8]),
        b: random([8, 12]),
        bias: random([12]),
        activation: 'relu',
      }),
  };
}

function layers(tf, random) {
  const [image, volume] = [() => random([2, 7, 6, 4]), () => random([1, 4, 5, 4, 2])];
  const filter = () => random([3, 3, 4, 8]);
  /** With respect to the input at `position`. */
  const gradient = (layer, inputs, position = 0) =>
    tf.grad((x) => layer(...inputs.with(position, x)))(
      inputs[position],
      random(layer(...inputs).shape),
    );
  const conv = (x, w) => tf.conv2d(x, w, 1, 'same');
  const deep = (x, w) => tf.conv3d(x, w, 1, 'same');
  const depthwise = (x, w) => tf.depthwiseConv2d(x, w, 1, 'same');
  const dilation = (x, w) => tf.dilation2d(x, w, 1, 'same');
  const withGradients = (layer, inputs, forward, ...backward) =>
    Object.fromEntries([
      [forward, () => layer(...inputs())],
      ...backward.map((name, k) => [name, () => gradient(layer, inputs(), k)]),
    ]);
  const unary = (name, layer, input = image) =>
    withGradients(layer, () => [input()], name, `${name}Grad`);
  const fused = (f, w) =>
    tf.fused[f]({
      x: image(),
      filter: w,
      strides: 2,
      pad: 'same',
      bias: random([8]),
      activation: 'elu',
    });
  const boxes = () => [tf.add(random([9, 4], 0, 0.5), [0, 0, 0.5, 0.5]), random([9], 0, 1)];
  const boxesOnHost = async () => Promise.all(boxes().map((tensor) => tensor.array()));
  return {
    ...withGradients(
      conv,
      () => [image(), filter()],
      'Conv2D',
      'Conv2DBackpropInput',
      'Conv2DBackpropFilter',
    ),
    'Conv2D, of three channels': () =>
      tf.conv2d(random([1, 9, 9, 3]), random([3, 3, 3, 5]), 2, 'valid'),
    'Conv2D, channels first': () => tf.conv2d(random([1, 4, 6, 6]), filter(), 1, 'same', 'NCHW'),
    ...withGradients(
      deep,
      () => [volume(), random([2, 2, 2, 2, 3])],
      'Conv3D',
      'Conv3DBackpropInputV2',
      'Conv3DBackpropFilterV2',
    ),
    ...withGradients(
      depthwise,
      () => [image(), random([3, 3, 4, 2])],
      'DepthwiseConv2dNative',
      'DepthwiseConv2dNativeBackpropInput',
      'DepthwiseConv2dNativeBackpropFilter',
    ),
    'DepthwiseConv2dNative, in vectors': () => depthwise(image(), random([3, 3, 4, 1])),
    'DepthwiseConv2dNative, channels first': () =>
      tf.depthwiseConv2d(random([1, 2, 18, 18]), random([3, 3, 2, 1]), 1, 'same', 'NCHW'),
    ...withGradients(
      dilation,
      () => [image(), random([2, 2, 4])],
      'Dilation2D',
      'Dilation2DBackpropInput',
      'Dilation2DBackpropFilter',
    ),
    FusedConv2D: () => fused('conv2d', filter()),
    FusedDepthwiseConv2D: () => fused('depthwiseConv2d', random([3, 3, 4, 2])),
    FusedBatchNorm: () =>
      tf.batchNorm(image(), random([4]), random([4], 1, 2), random([4]), random([4])),
    ...unary('AvgPool', (x) => tf.avgPool(x, 3, 2, 'same')),
    ...unary('MaxPool', (x) => tf.maxPool(x, 3, 2, 'same')),
    ...unary('AvgPool3D', (x) => tf.avgPool3d(x, 2, 1, 'valid'), volume),
    ...unary('MaxPool3D', (x) => tf.maxPool3d(x, 2, 1, 'valid'), volume),
    ...unary('LRN', (x) => tf.localResponseNormalization(x, 2)),
    ...unary('ResizeBilinear', (x) => tf.image.resizeBilinear(x, [9, 4])),
    ...unary('ResizeNearestNeighbor', (x) => tf.image.resizeNearestNeighbor(x, [14, 3])),
    EluGrad: () => gradient(tf.elu, [image()]),
    MaxPoolWithArgmax: () => Object.values(tf.maxPoolWithArgmax(image(), 2, 2, 'valid')),
    CropAndResize: () => tf.image.cropAndResize(image(), random([2, 4], 0, 1), [1, 0], [3, 4]),
    FlipLeftRight: () => tf.image.flipLeftRight(image()),
    RotateWithOffset: () => tf.image.rotateWithOffset(image(), 0.4),
    Transform: () =>
      tf.image.transform(image(), [[1, 0.2, 0.3, 0.1, 1, 0.4, 0, 0]], 'bilinear', 'reflect'),
    NonMaxSuppressionV3: async () => tf.image.nonMaxSuppression(...(await boxesOnHost()), 4),
    NonMaxSuppressionV5: async () =>
      Object.values(tf.image.nonMaxSuppressionWithScore(...(await boxesOnHost()), 4, 0.5, 0, 0.5)),
    FromPixels: () =>
      tf.browser.fromPixels({ data: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8), width: 2, height: 1 }),
  };
}

function movements(tf, random) {
  const x = () => random([4, 6, 5]);
  const ids = (values, shape) => tf.tensor(values, shape, 'int32');
  const margins = [
    [1, 1],
    [2, 0],
    [0, 3],
  ];
  return {
    Fill: () => tf.fill([3, 5], 2.5),
    Range: () => tf.range(1, 9, 2),
    LinSpace: () => tf.linspace(-1, 2, 7),
    Identity: () => tf.clone(x()),
    Reshape: () => tf.reshape(x(), [10, 12]),
    ExpandDims: () => tf.expandDims(x(), 1),
    Transpose: () => tf.transpose(x(), [2, 0, 1]),
    'Transpose, through workgroup memory': () => tf.transpose(random([37, 21])),
    Slice: () => tf.slice(x(), [1, 2, 0], [2, 3, 4]),
    StridedSlice: () => tf.stridedSlice(x(), [0, 5, 1], [4, 0, 5], [2, -2, 3]),
    SplitV: () => tf.split(x(), [2, 4], 1),
    Concat: () => tf.concat([x(), x(), x()], 1),
    Pack: () => tf.stack([x(), x()], 2),
    Unpack: () => tf.unstack(x()),
    Tile: () => tf.tile(x(), [2, 1, 3]),
    Reverse: () => tf.reverse(x(), [0, 2]),
    PadV2: () => tf.pad(x(), margins, 7),
    MirrorPad: () => tf.mirrorPad(x(), margins, 'reflect'),
    Diag: () => tf.diag(random([5])),
    OneHot: () => tf.oneHot(ids([2, 0, 5]), 6),
    DepthToSpace: () => tf.depthToSpace(random([1, 2, 3, 8]), 2),
    SpaceToBatchND: () => tf.spaceToBatchND(x(), [2], [[1, 1]]),
    BatchToSpaceND: () => tf.batchToSpaceND(x(), [2], [[1, 0]]),
    BroadcastArgs: () => tf.broadcastArgs(ids([3, 1, 5]), ids([4, 1])),
    GatherV2: () => tf.gather(x(), ids([5, 0, 0, 3]), 1),
    GatherNd: () => tf.gatherND(x(), ids([3, 1, 0, 5], [2, 2])),
    ScatterNd: () => tf.scatterND(ids([2, 0, 2, 2], [4, 1]), random([4, 3]), [4, 3]),
    TensorScatterUpdate: () =>
      tf.tensorScatterUpdate(random([4, 3]), ids([2, 0], [2, 1]), random([2, 3])),
    SparseToDense: () => tf.sparseToDense(ids([0, 1, 2, 2], [2, 2]), random([2]), [3, 3], 9),
    StringNGrams: () =>
      tf.string.stringNGrams(['a', 'b', 'c'], ids([0, 3]), ' ', [2], '', '', 0, false).nGramsSplits,
  };
}

/** `Draw` has no call, since it renders to a canvas. Each call fails unless it reaches its kernel. */
export function everyKernel(tf, random) {
  const reached = new Set();
  const groups = [elementWise, reductions, layers, movements];
  const calls = Object.assign({}, ...groups.map((group) => group(tf, random)));
  const registered = tf.getKernelsForBackend('webgpu');
  for (const config of registered) {
    const { kernelName, kernelFunc } = config;
    config.kernelFunc = (args) => (reached.add(kernelName), kernelFunc(args));
  }
  const names = new Set([...registered.map(({ kernelName }) => kernelName), ...Object.keys(calls)]);
  names.delete('Draw');
  const checked = (name) => async () => {
    reached.clear();
    const result = await calls[name]?.();
    if (!reached.has(name.split(',')[0])) throw new Error('no call reaches this kernel');
    return result;
  };
  return Object.fromEntries([...names].map((name) => [name, checked(name)]));
}
