import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { deviceCasesFor } from '@isobit/conformance/device-cases';
import * as ir from '@isobit/ir';
import { describe, expect, test, vi } from 'vitest';
import { serveDevice } from '../src/far/serve-device.ts';
import { openRemoteDevice } from '../src/host/remote-device.ts';

/** Both ends in this process, with `far` as the real device. */
function connect(far) {
  let deliver;
  const receive = serveDevice(
    (frame) => queueMicrotask(() => deliver(frame)),
    async () => far,
  );
  const channel = {
    send: (frame) => queueMicrotask(() => receive(frame)),
    listen: (onFrame) => (deliver = onFrame),
    hold() {},
    async close() {},
  };
  return openRemoteDevice(channel, 'webgl2', {});
}

function addCommand(allocation) {
  const parameters = { by: ir.uniform(ir.u32), x: ir.inout(ir.u32) };
  const kernel = ir.kernel('add', parameters, ({ by, x }) => ({ x: x.get().add(by) }));
  const buffers = [{ allocation, length: 1 }];
  return { kind: 'dispatch', kernel, count: 1, buffers, uniforms: Uint32Array.of(1) };
}

describe('the contract holds across the line', async () => {
  test.for(deviceCasesFor(await connect(ir.referenceDevice())))('$name', ({ run }) => run());
});

test('commands and kernels keep their identity, and uniforms are sent afresh', async () => {
  const far = ir.referenceDevice();
  const submit = vi.spyOn(far, 'submit');
  const device = await connect(far);
  const target = device.allocate(1);
  device.write(target, 0, Uint32Array.of(0));
  const command = addCommand(target);
  device.submit([command]);
  command.uniforms[0] = 10;
  device.submit([command, { ...command }]);
  expect([...(await device.read(target, 0, 1))]).toEqual([21]);
  const [[[first]], [[again, copy]]] = submit.mock.calls;
  expect(again).toBe(first);
  expect(copy).not.toBe(first);
  expect(copy.kernel).toBe(first.kernel);
});

test('what this side forgets, the far side releases', async () => {
  setFlagsFromString('--expose-gc');
  const gc = runInNewContext('gc');
  const seen = [];
  const submit = ([command]) => seen.push(new WeakRef(command), new WeakRef(command.kernel));
  const device = await connect({ ...ir.referenceDevice(), submit });
  device.submit([addCommand(device.allocate(1))]);
  await device.finish();
  expect(seen).toHaveLength(2);
  await vi.waitUntil(() => (gc(), seen.every((each) => !each.deref())), { timeout: 20_000 });
  await device.finish();
});

test('times arrive before a later finish resolves', async () => {
  const reference = ir.referenceDevice();
  const info = { ...reference.info, features: ['timestamps'] };
  const device = await connect({ ...reference, info, submit: (_, onTimed) => onTimed([1.5]) });
  const onTimed = vi.fn();
  device.submit([addCommand(device.allocate(1))], onTimed);
  await device.finish();
  expect(onTimed).toHaveBeenCalledExactlyOnceWith([1.5]);
});

test.for([
  new ir.KernelError('blur', 'too wide', 'a.ts:1:2'),
  new ir.LimitError('too large'),
  new ir.DeviceError('broken'),
  new ir.DeviceLostError('gone'),
])('a $name from a call with no reply rejects the waits that follow', async (error) => {
  const write = () => {
    throw error;
  };
  const device = await connect({ ...ir.referenceDevice(), write });
  const target = device.allocate(1);
  device.write(target, 0, Uint32Array.of(1));
  const caught = await device.read(target, 0, 1).catch((reason) => reason);
  expect(caught.constructor).toBe(error.constructor);
  expect({ ...caught, message: caught.message }).toEqual({ ...error, message: error.message });
  await expect(device.finish()).rejects.toThrow(error.message);
});
