/** Which of the opened files are scenes, and which only their parts or levels. */

const MANIFEST = /(^|\/)(lod-meta|meta|index)\.json$|\.lcc$/i;
const SCENE = /\.(ply|splat|spz|sog|glb|gltf)$/i;
/** These may hold splats, but more often do not. */
const UNLIKELY = /\.([ct]sv|html)$/i;
const LEVEL = /_[1-9]\d?(?=(\.compressed)?\.\w+$)/i;

export const folderOf = (path: string): string => path.replace(/[^/]*$/, '');

export function sceneNames(names: readonly string[]): string[] {
  const manifests = names.filter((name) => MANIFEST.test(name));
  const isPart = (name: string): boolean =>
    manifests.some((manifest) => {
      const isInside = name.startsWith(folderOf(manifest));
      return isInside && !(MANIFEST.test(name) && folderOf(name) === folderOf(manifest));
    });
  const all = new Set(names.map((name) => name.toLowerCase()));
  const isLevel = (name: string): boolean =>
    LEVEL.test(name) && all.has(name.replace(LEVEL, '').toLowerCase());
  const scenes = [MANIFEST, SCENE, UNLIKELY]
    .flatMap((kind) => names.filter((name) => kind.test(name)))
    .filter((name) => !isPart(name) && !isLevel(name));
  // The reader knows formats by their contents too, and says what it expected.
  return scenes.length > 0 ? scenes : [...names];
}
