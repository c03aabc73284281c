/** Parses the meshes and nodes of a binary glTF file. Its accessors must be tightly packed. */
export function readGlb(bytes) {
  const jsonEnd = 20 + bytes.readUInt32LE(12);
  const gltf = JSON.parse(bytes.subarray(20, jsonEnd));
  const { buffer } = new Uint8Array(bytes.subarray(jsonEnd + 8));
  const readAccessor = (index) => {
    const { bufferView, componentType, count, type } = gltf.accessors[index];
    const TypedArray = { 5123: Uint16Array, 5126: Float32Array }[componentType];
    return new TypedArray(buffer, gltf.bufferViews[bufferView].byteOffset, count * { SCALAR: 1, VEC3: 3 }[type]);
  };
  const readAttributes = ({ POSITION, NORMAL, COLOR_0 }) => ({
    positions: readAccessor(POSITION),
    normals: readAccessor(NORMAL),
    colours: readAccessor(COLOR_0),
  });
  const meshes = gltf.nodes.map((node) => {
    const [{ attributes, indices, targets = [] }] = gltf.meshes[node.mesh].primitives;
    return {
      node,
      ...readAttributes(attributes),
      indices: readAccessor(indices),
      targets: targets.map(readAttributes),
    };
  });
  return { gltf, meshes };
}
